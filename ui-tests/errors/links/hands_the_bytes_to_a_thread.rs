use std::io;

use subs_runtime::link::LinkSender;
use subs_runtime::prelude::*;

struct Threaded;

impl LinkSender for Threaded {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        std::thread::spawn(move || message.len());
        Ok(())
    }

    async fn close(&mut self, _: CloseCode, _: &str) {}
}

fn main() {}
