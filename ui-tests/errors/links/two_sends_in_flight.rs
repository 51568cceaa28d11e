use std::io;

use subs_runtime::link::LinkSender;

async fn flood(link: &mut impl LinkSender) -> io::Result<()> {
    let first = link.send(b"one");
    let second = link.send(b"two");
    first.await?;
    second.await
}

fn main() {}
