//! Letting clients in.

use std::sync::Arc;

use super::hub::Hub;
use crate::schema::EventSet;
use crate::shared::{Acceptor, Applicant, Refusal};

impl<Events: EventSet, Commands: EventSet> Hub<Events, Commands> {
    /// An acceptor that admits every client.
    pub fn acceptor(&self) -> Acceptor {
        self.acceptor_with(|_| async { Ok(()) })
    }
}

impl<Events: EventSet, Commands: EventSet, Auth> Hub<Events, Commands, Auth> {
    /// An acceptor that asks `admit` about each client. What it accepts with arrives in
    /// [`Input::Joined`](crate::Input::Joined), or in [`Reattached`](crate::Input::Reattached) for a
    /// client that returns.
    ///
    /// The hook runs on the link's task, within [`Config::handshake_timeout`](crate::Config::handshake_timeout).
    ///
    /// ```
    /// # use subs_runtime::prelude::*;
    /// # #[derive(NetEvent)] #[broadcast] struct Dawn;
    /// # #[derive(EventSet)] enum Events { Dawn(Dawn) }
    /// struct Account(u64);
    ///
    /// let hub = Hub::<Events, NoCommands, Account>::new(Config::default())?;
    /// let acceptor = hub.acceptor_with(|applicant| async move {
    ///     match &applicant.token[..] {
    ///         b"open sesame" => Ok(Account(7)),
    ///         _ => Err(Refusal::new(CloseCode::UNAUTHORIZED, "unknown token")),
    ///     }
    /// });
    /// # Ok::<(), subs_runtime::ConfigError>(())
    /// ```
    pub fn acceptor_with<Verdict>(
        &self,
        admit: impl Fn(Applicant) -> Verdict + Send + Sync + 'static,
    ) -> Acceptor<Auth>
    where
        Verdict: Future<Output = Result<Auth, Refusal>> + Send + 'static,
    {
        Acceptor {
            hub: Arc::clone(&self.shared),
            admit: Arc::new(move |applicant| Box::pin(admit(applicant))),
            peer: None,
        }
    }
}
