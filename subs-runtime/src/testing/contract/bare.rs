//! Checks on the two ends of a link, with no hub.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::Poll;

use super::check::{End, MAX_BUFFERED_BYTES, Outcome, failed};
use crate::link::{LinkReceiver, LinkSender, RecvError};
use crate::wire::CloseCode;

/// Lengths on both sides of where framings change form, and one beyond a link's buffers.
const LENGTHS: [usize; 10] = [1, 2, 125, 126, 127, 300_000, 1, 65_535, 65_536, 3];
const BULK_BYTES: usize = 50_000;
/// More messages of `BULK_BYTES` than a link may buffer.
const BULK: [usize; 2 * MAX_BUFFERED_BYTES / BULK_BYTES] = [BULK_BYTES; _];

/// Differs by its place in the order, and along its length.
fn message(index: usize, len: usize) -> Vec<u8> {
    (index..index + len).map(|at| (at % 251) as u8).collect()
}

async fn send_all(sender: &mut impl LinkSender, lengths: &[usize]) -> Outcome {
    for (index, &len) in lengths.iter().enumerate() {
        let message = message(index, len);
        sender.send(&message).await.map_err(failed("a send"))?;
    }
    Ok(())
}

/// Allows each message just its own length, which must be enough.
async fn expect_all(receiver: &mut impl LinkReceiver, lengths: &[usize]) -> Outcome {
    for (index, &len) in lengths.iter().enumerate() {
        let got = receiver.recv(len).await.map_err(failed("receiving"))?;
        ensure!(
            got == message(index, len),
            "message {index}, of {len} bytes, came changed or out of turn"
        );
    }
    Ok(())
}

async fn pass(
    sender: &mut impl LinkSender,
    receiver: &mut impl LinkReceiver,
    lengths: &[usize],
) -> Outcome {
    tokio::try_join!(send_all(sender, lengths), expect_all(receiver, lengths)).map(drop)
}

/// Starts sends to a peer that does not read, and leaves one of them waiting.
async fn block(mut sending: Pin<&mut impl Future<Output = Outcome>>) -> Outcome {
    match poll_fn(|context| Poll::Ready(sending.as_mut().poll(context))).await {
        Poll::Pending => Ok(()),
        Poll::Ready(sent) => sent.and(Err("no send waited for a peer that does not read".into())),
    }
}

/// Messages arrive whole and in order, both ways at once.
pub(super) async fn order(server: impl End, client: impl End) -> Outcome {
    let (mut server, mut client) = (server.into_link(), client.into_link());
    let down = pass(&mut server.sender, &mut client.receiver, &LENGTHS);
    let up = pass(&mut client.sender, &mut server.receiver, &LENGTHS);
    tokio::try_join!(down, up).map(drop)
}

/// Each end takes a message at its limit, and refuses one a byte over.
pub(super) async fn oversize(server: impl End, client: impl End) -> Outcome {
    async fn refuses(sender: &mut impl LinkSender, receiver: &mut impl LinkReceiver) -> Outcome {
        pass(sender, receiver, &[1000]).await?;
        let (_, got) = tokio::join!(send_all(sender, &[1001]), receiver.recv(1000));
        let got = got.map(<[u8]>::len);
        ensure!(
            matches!(got, Err(RecvError::TooLarge)),
            "1001 bytes under a limit of 1000 gave {got:?}, not `TooLarge`"
        );
        Ok(())
    }
    let (mut server, mut client) = (server.into_link(), client.into_link());
    refuses(&mut server.sender, &mut client.receiver).await?;
    refuses(&mut client.sender, &mut server.receiver).await
}

/// The peer gets all that was sent and then the end, which a second close does not disturb.
pub(super) async fn second_close(server: impl End, client: impl End) -> Outcome {
    let (mut server, mut client) = (server.into_link(), client.into_link());
    let closing = async {
        send_all(&mut server.sender, &LENGTHS).await?;
        server.sender.close(CloseCode::NORMAL, "first").await;
        server.sender.close(CloseCode::KICKED, "second").await;
        server.receiver.drain().await;
        Ok(())
    };
    let reading = async {
        expect_all(&mut client.receiver, &LENGTHS).await?;
        let got = client.receiver.recv(BULK_BYTES).await.map(<[u8]>::len);
        ensure!(
            matches!(got, Err(RecvError::Ended)),
            "after the last message came {got:?}, not `Ended`"
        );
        client.sender.close(CloseCode::NORMAL, "").await;
        Ok(())
    };
    tokio::try_join!(closing, reading).map(drop)
}

/// Dropping one end makes the other's receiving and sending fail.
pub(super) async fn send_to_a_dropped_peer(server: impl End, client: impl End) -> Outcome {
    let mut server = server.into_link();
    drop(client);
    let got = server.receiver.recv(BULK_BYTES).await;
    ensure!(got.is_err(), "a message came that was never sent");
    let sent = send_all(&mut server.sender, &BULK).await;
    ensure!(sent.is_err(), "sends to a dropped peer keep succeeding");
    Ok(())
}

/// Receiving goes on while a send is blocked, and the send goes on once the peer reads.
pub(super) async fn blocked_send(server: impl End, client: impl End) -> Outcome {
    let (mut server, mut client) = (server.into_link(), client.into_link());
    let mut sending = pin!(send_all(&mut server.sender, &BULK));
    block(sending.as_mut()).await?;
    let peer = async {
        pass(&mut client.sender, &mut server.receiver, &LENGTHS).await?;
        expect_all(&mut client.receiver, &BULK).await
    };
    tokio::try_join!(sending, peer).map(drop)
}

/// Draining takes all that the peer sends, and ends only with the peer's stream.
pub(super) async fn drain(server: impl End, client: impl End) -> Outcome {
    let (mut server, mut client) = (server.into_link(), client.into_link());
    let mut draining = pin!(server.receiver.drain());
    tokio::select! {
        sent = send_all(&mut client.sender, &BULK) => sent?,
        () = &mut draining => return Err("`drain` ended while the peer was still sending".into()),
    }
    tokio::join!(client.sender.close(CloseCode::NORMAL, ""), draining);
    Ok(())
}

/// Cancelling a send and dropping the link gives the peer whole messages, then the end.
pub(super) async fn half_a_message(server: impl End, client: impl End) -> Outcome {
    let (mut server, mut client) = (server.into_link(), client.into_link());
    block(pin!(send_all(&mut server.sender, &BULK))).await?;
    drop(server);
    let mut index = 0;
    while let Ok(got) = client.receiver.recv(BULK_BYTES).await {
        ensure!(got == message(index, BULK_BYTES), "message {index} came cut or changed");
        index += 1;
    }
    Ok(())
}
