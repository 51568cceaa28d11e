//! Stops the server's link tasks, as when its process is suspended.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use crate::trace::lock;

#[derive(Clone, Default)]
pub(crate) struct Freezer(Arc<Mutex<Option<Vec<Waker>>>>);

impl Freezer {
    pub(crate) fn freeze(&self) {
        lock(&self.0).get_or_insert_default();
    }

    pub(crate) fn thaw(&self) {
        lock(&self.0).take().into_iter().flatten().for_each(Waker::wake);
    }

    pub(crate) async fn hold(self, task: impl Future<Output = ()>) {
        let mut task = std::pin::pin!(task);
        poll_fn(|context| {
            if let Some(frozen) = &mut *lock(&self.0) {
                frozen.push(context.waker().clone());
                return Poll::Pending;
            }
            task.as_mut().poll(context)
        })
        .await;
    }
}
