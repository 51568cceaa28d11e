//! The warning when Linux caps `link_buffer_bytes`. It comes once in a process, so no other test
//! of this program may ask for that much.

use std::fmt::{Debug, Write};
use std::sync::mpsc;

use subs_runtime::prelude::*;
use subs_runtime::tcp;
use tracing::field::Field;
use tracing::{Event, Level, Metadata, span};

struct Warnings(mpsc::Sender<String>);

impl tracing::Subscriber for Warnings {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() == Level::WARN
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| {
            write!(line, "{field}={value:?} ").unwrap();
        });
        self.0.send(line).unwrap();
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

/// What Linux grants in both directions, however much is asked for.
fn cap() -> usize {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.set_send_buffer_size(1 << 29).unwrap();
    socket.set_recv_buffer_size(1 << 29).unwrap();
    socket.send_buffer_size().unwrap().min(socket.recv_buffer_size().unwrap()) as usize / 2
}

async fn connect_thrice(bytes: usize) {
    let hub = Hub::<NoCommands>::new(Config::default().link_buffer_bytes(bytes)).unwrap();
    let listener = tcp::listen("127.0.0.1:0", hub.acceptor()).await.unwrap();
    for _ in 0..3 {
        let player = Client::<NoCommands>::builder().link_buffer_bytes(bytes);
        player.connect_tcp(listener.local_addr()).await.unwrap();
    }
}

#[tokio::test]
async fn a_capped_setting_gets_one_warning_that_names_it() {
    let (sender, warnings) = mpsc::channel();
    let _logging = tracing::subscriber::set_default(Warnings(sender));
    connect_thrice(cap()).await;
    assert_eq!(warnings.try_recv().ok(), None);

    let too_much = cap() + 1;
    connect_thrice(too_much).await;
    let warnings: Vec<_> = warnings.try_iter().collect();
    let [warning] = &warnings[..] else { panic!("{warnings:#?}") };
    assert!(warning.contains(&format!("link_buffer_bytes={too_much} ")), "{warning}");
    assert!(warning.contains("net.core.wmem_max"), "{warning}");
}
