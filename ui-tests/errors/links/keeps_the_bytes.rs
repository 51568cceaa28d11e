use std::io;

use subs_runtime::link::LinkSender;
use subs_runtime::prelude::*;

struct Queued {
    waiting: Vec<&'static [u8]>,
}

impl LinkSender for Queued {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        self.waiting.push(message);
        Ok(())
    }

    async fn close(&mut self, _: CloseCode, _: &str) {}
}

fn main() {}
