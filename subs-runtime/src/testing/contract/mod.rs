//! The link contract, as checks that any link can be put through.

/// Fails the check with this problem unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($problem:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($problem)+));
        }
    };
}

mod bare;
mod check;
mod rig;
mod served;

use std::io;

use crate::link::{DatagramSender, Link, LinkReceiver, LinkSender};
use check::{Outcome, PATIENCE, failed};

/// The first part of the contract that [`check_link`] found broken.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the link fails the check `{check}`: {problem}")]
#[non_exhaustive]
pub struct LinkFault {
    /// The name of the check.
    pub check: &'static str,
    /// What happened.
    pub problem: String,
}

/// Puts a kind of link through the link contract, bare and under a real hub.
///
/// `pair` is called for each check, and gives the server's end and the client's end of a new
/// connection. Together they may buffer at most 1 MiB each way. Call this on tokio, with its
/// clock running if the link does real I/O.
///
/// ```
/// use subs_runtime::{local, testing::check_link};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() {
/// check_link(async || Ok(local::pair())).await.unwrap();
/// # }
/// ```
///
/// # Errors
///
/// At the first check that fails, or that has not ended after 30 s.
pub async fn check_link<S1, R1, D1, S2, R2, D2>(
    mut pair: impl AsyncFnMut() -> io::Result<(Link<S1, R1, D1>, Link<S2, R2, D2>)>,
) -> Result<(), LinkFault>
where
    S1: LinkSender,
    R1: LinkReceiver,
    D1: DatagramSender,
    S2: LinkSender,
    R2: LinkReceiver,
    D2: DatagramSender,
{
    macro_rules! run {
        ($($module:ident::$check:ident,)*) => {$(
            judge(stringify!($check), Box::pin(async {
                let (server, client) = pair().await.map_err(failed("making a pair"))?;
                $module::$check(server, client).await
            }))
            .await?;
        )*};
    }
    run! {
        bare::order,
        bare::oversize,
        bare::second_close,
        bare::send_to_a_dropped_peer,
        served::back_pressure,
        bare::blocked_send,
        bare::drain,
        bare::half_a_message,
        served::one_send_in_flight,
        served::failed_send,
        served::panicking_send,
        served::cancelled_send,
        served::kick,
        served::kick_with_unread_input,
        served::kick_for_oversize,
        served::version_mismatch,
        served::goodbye,
        served::dropped_client,
        served::snapshots,
    }
    Ok(())
}

async fn judge(check: &'static str, run: impl Future<Output = Outcome>) -> Result<(), LinkFault> {
    (tokio::time::timeout(PATIENCE, run).await)
        .unwrap_or_else(|_| Err(format!("it had not ended after {PATIENCE:?}")))
        .map_err(|problem| LinkFault { check, problem })
}
