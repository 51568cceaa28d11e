//! The link contract on every link, on one thread and on several.

use subs_runtime::testing::check_link;
use subs_tests::links::Kind;

async fn check(kind: Kind) {
    if let Err(fault) = check_link(async || Ok(kind.pair().await.into())).await {
        panic!("{fault}");
    }
}

macro_rules! contract {
    ($name:ident, $kind:expr) => {
        mod $name {
            use super::*;

            #[tokio::test]
            async fn on_one_thread() {
                check($kind).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn on_several_threads() {
                check($kind).await;
            }
        }
    };
}

contract!(local, Kind::Local);
contract!(tcp, Kind::Tcp);
contract!(tls, Kind::Tls);
#[cfg(feature = "websocket")]
contract!(ws, Kind::WebSocket);
#[cfg(feature = "websocket")]
contract!(wss, Kind::SecureWebSocket);
#[cfg(feature = "webtransport")]
contract!(webtransport, Kind::WebTransport);
