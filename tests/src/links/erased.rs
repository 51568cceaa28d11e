//! One type for links of every kind, so that a test is compiled once for them all.

use std::io;
use std::pin::Pin;

use subs_runtime::CloseCode;
use subs_runtime::link::{DatagramSender, Link, LinkReceiver, LinkSender, RecvError};

type Boxed<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// A link of any kind.
pub type AnyLink = Link<Box<dyn AnySender>, Box<dyn AnyReceiver>, AnyDatagrams>;

/// Hides a link's kind.
pub fn erase(link: Link<impl LinkSender, impl LinkReceiver, impl DatagramSender>) -> AnyLink {
    let sender: Box<dyn AnySender> = Box::new(link.sender);
    let receiver: Box<dyn AnyReceiver> = Box::new(link.receiver);
    let mut erased =
        Link::new(sender, receiver).with_datagrams(AnyDatagrams(Box::new(link.datagrams)));
    erased.peer = link.peer;
    erased
}

/// [`LinkSender`] as a trait object.
pub trait AnySender: Send {
    /// See [`LinkSender::send`].
    fn boxed_send<'a>(&'a mut self, message: &'a [u8]) -> Boxed<'a, io::Result<()>>;
    /// See [`LinkSender::close`].
    fn boxed_close<'a>(&'a mut self, code: CloseCode, reason: &'a str) -> Boxed<'a, ()>;
}

impl<S: LinkSender> AnySender for S {
    fn boxed_send<'a>(&'a mut self, message: &'a [u8]) -> Boxed<'a, io::Result<()>> {
        Box::pin(self.send(message))
    }

    fn boxed_close<'a>(&'a mut self, code: CloseCode, reason: &'a str) -> Boxed<'a, ()> {
        Box::pin(self.close(code, reason))
    }
}

impl LinkSender for Box<dyn AnySender> {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        (**self).boxed_send(message).await
    }

    async fn close(&mut self, code: CloseCode, reason: &str) {
        (**self).boxed_close(code, reason).await;
    }
}

/// [`LinkReceiver`] as a trait object.
pub trait AnyReceiver: Send {
    /// See [`LinkReceiver::recv`].
    fn boxed_recv(&mut self, max_bytes: usize) -> Boxed<'_, Result<&[u8], RecvError>>;
    /// See [`LinkReceiver::drain`].
    fn boxed_drain(&mut self) -> Boxed<'_, ()>;
}

impl<R: LinkReceiver> AnyReceiver for R {
    fn boxed_recv(&mut self, max_bytes: usize) -> Boxed<'_, Result<&[u8], RecvError>> {
        Box::pin(self.recv(max_bytes))
    }

    fn boxed_drain(&mut self) -> Boxed<'_, ()> {
        Box::pin(self.drain())
    }
}

impl LinkReceiver for Box<dyn AnyReceiver> {
    async fn recv(&mut self, max_bytes: usize) -> Result<&[u8], RecvError> {
        (**self).boxed_recv(max_bytes).await
    }

    async fn drain(&mut self) {
        (**self).boxed_drain().await;
    }
}

/// A [`DatagramSender`] of any kind.
pub struct AnyDatagrams(Box<dyn DatagramSender>);

impl DatagramSender for AnyDatagrams {
    fn supports_unreliable(&self) -> bool {
        self.0.supports_unreliable()
    }

    fn try_send_unreliable(&mut self, datagram: &[u8]) -> bool {
        self.0.try_send_unreliable(datagram)
    }
}
