//! The contract's checks catch links with the faults that they are there for.

use std::io;

use subs_runtime::link::{DatagramSender, Link, LinkReceiver, LinkSender, RecvError};
use subs_runtime::testing::check_link;
use subs_runtime::{CloseCode, tcp};
use subs_tests::links::{AnyLink, erase};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    HugeBuffer,
    CutsLongMessages,
    IgnoresTheLimit,
    HidesSendErrors,
    NeverCloses,
    PutsTheReasonOnTheStream,
    DrainsNothing,
    LosesEveryDatagram,
}

struct Faulty<Part>(Fault, Part);

impl<S: LinkSender> LinkSender for Faulty<S> {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        match self.0 {
            Fault::CutsLongMessages => self.1.send(&message[..message.len().min(65_535)]).await,
            Fault::HidesSendErrors => self.1.send(message).await.or(Ok(())),
            _ => self.1.send(message).await,
        }
    }

    async fn close(&mut self, code: CloseCode, reason: &str) {
        if self.0 == Fault::PutsTheReasonOnTheStream {
            let _ = self.1.send(reason.as_bytes()).await;
        }
        if self.0 != Fault::NeverCloses {
            self.1.close(code, reason).await;
        }
    }
}

impl<R: LinkReceiver> LinkReceiver for Faulty<R> {
    async fn recv(&mut self, max_bytes: usize) -> Result<&[u8], RecvError> {
        let ignored = self.0 == Fault::IgnoresTheLimit;
        self.1.recv(if ignored { 1 << 24 } else { max_bytes }).await
    }

    async fn drain(&mut self) {
        if self.0 != Fault::DrainsNothing {
            self.1.drain().await;
        }
    }
}

impl DatagramSender for Faulty<()> {
    fn supports_unreliable(&self) -> bool {
        self.0 == Fault::LosesEveryDatagram
    }

    fn try_send_unreliable(&mut self, _: &[u8]) -> bool {
        true
    }
}

fn spoil(stream: tokio::io::DuplexStream, fault: Fault) -> AnyLink {
    let link = tcp::link(stream);
    let link = Link::new(Faulty(fault, link.sender), Faulty(fault, link.receiver));
    erase(link.with_datagrams(Faulty(fault, ())))
}

async fn failing_check(fault: Fault) -> Option<&'static str> {
    let huge = fault == Fault::HugeBuffer;
    let pair = async || {
        let (server, client) = tokio::io::duplex(if huge { 8 << 20 } else { 64 << 10 });
        Ok((spoil(server, fault), spoil(client, fault)))
    };
    check_link(pair).await.err().map(|fault| fault.check)
}

/// The paused clock makes a check that hangs fail at once.
#[tokio::test(start_paused = true)]
async fn each_fault_fails_its_check() {
    for (fault, check) in [
        (Fault::None, None),
        (Fault::HugeBuffer, Some("back_pressure")),
        (Fault::CutsLongMessages, Some("order")),
        (Fault::IgnoresTheLimit, Some("oversize")),
        (Fault::HidesSendErrors, Some("send_to_a_dropped_peer")),
        (Fault::NeverCloses, Some("second_close")),
        (Fault::PutsTheReasonOnTheStream, Some("second_close")),
        (Fault::DrainsNothing, Some("drain")),
        (Fault::LosesEveryDatagram, Some("snapshots")),
    ] {
        assert_eq!(failing_check(fault).await, check);
    }
}
