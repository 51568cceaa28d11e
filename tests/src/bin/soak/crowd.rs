//! The clients' process. It ends when the healthy ones have, and prints how many events they
//! heard, how many commands they sent, and how many of them met a fault.

use std::net::SocketAddr;
use std::time::Duration;

use subs_runtime::prelude::*;
use subs_runtime::{ClientBuilder, ConnectError, SendError};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpSocket;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, interval_at, sleep, timeout};

use crate::Fallible;
use crate::game::{Beat, Commands, Events, Role, Shoot, Step, hello};

const SECOND: Duration = Duration::from_secs(1);
/// A `PONG` that nobody asked for, as it crosses TCP.
const PONG: [u8; 9] = [5, 0, 0, 0, 8, 0, 0, 0, 0];

pub(crate) fn run(address: SocketAddr, clients: u16, mixed: bool) -> Fallible<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    // On a thread of their own, or their work would make the healthy ones slow too.
    let bad_ones =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    runtime.block_on(async {
        let mut healthy_ones = JoinSet::new();
        for client in 0..clients {
            let random = fastrand::Rng::with_seed(client.into());
            match Role::of(client) {
                Role::Healthy => drop(
                    healthy_ones.spawn(healthy(connect(address, Role::Healthy).await?, random)),
                ),
                _ if !mixed => {}
                Role::Deaf => drop(bad_ones.spawn(deaf(address, random))),
                Role::Fickle => drop(bad_ones.spawn(fickle(address, random))),
                Role::Flooder => drop(bad_ones.spawn(flooder(address, random))),
            }
        }
        let (mut heard, mut sent, mut faults) = (0, 0, 0);
        for outcome in healthy_ones.join_all().await {
            match outcome {
                Ok((events, commands)) => {
                    (heard, sent) = (heard + events, sent + u64::from(commands))
                }
                Err(fault) => {
                    faults += 1;
                    if faults <= 5 {
                        eprintln!("a healthy client: {fault}");
                    }
                }
            }
        }
        println!("{heard} {sent} {faults}");
        Ok(())
    })
}

async fn connect(
    address: SocketAddr,
    role: Role,
) -> Result<Client<Events, Commands>, ConnectError> {
    ClientBuilder::default().token([role as u8]).connect_tcp(address).await
}

/// Sends a command each second, and gives how many events it heard and commands it sent.
async fn healthy(
    mut client: Client<Events, Commands>,
    mut random: fastrand::Rng,
) -> Result<(u64, u32), String> {
    let mut clock = interval_at(Instant::now() + SECOND.mul_f64(random.f64()), SECOND);
    let mut last: [Option<u64>; 2] = [None; 2];
    let mut sent = 0;
    loop {
        let incoming = tokio::select! {
            incoming = client.recv() => incoming,
            _ = clock.tick() => {
                match client.send(&Step(sent)) {
                    Ok(()) => sent += 1,
                    Err(SendError::Closed(_)) => {}
                    Err(error) => return Err(error.to_string()),
                }
                continue;
            }
        };
        let (series, number) = match incoming {
            Ok(Incoming::Event { event, .. }) => match event {
                Events::Beat(Beat(number)) => (0, number),
                Events::Receipt(receipt) => (1, receipt.number),
                Events::Noise(_) => continue,
            },
            Ok(Incoming::Lost(lost)) => return Err(format!("lost {} events", lost.count)),
            Ok(_) => continue,
            Err(closed) if closed.code == CloseCode::SHUTDOWN => {
                return Ok((client.stats().events, sent));
            }
            Err(closed) => return Err(closed.to_string()),
        };
        if let Some(last) = last[series].replace(number).filter(|last| last + 1 != number) {
            return Err(format!("event {number} came after {last}"));
        }
    }
}

/// Comes back whenever the server has closed it.
async fn deaf(address: SocketAddr, mut random: fastrand::Rng) {
    let stay = async || -> std::io::Result<()> {
        let socket = TcpSocket::new_v4()?;
        // Small, so that the server's sends block soon.
        socket.set_recv_buffer_size(4096)?;
        let mut stream = socket.connect(address).await?;
        stream.write_all(&hello(Role::Deaf)).await?;
        loop {
            sleep(SECOND).await;
            stream.write_all(&PONG).await?;
        }
    };
    // Its first stay is cut short, so that the deaf are not all closed in the same tick.
    let _ = timeout((20 * SECOND).mul_f64(random.f64()), stay()).await;
    loop {
        let _ = stay().await;
        sleep(SECOND / 10).await;
    }
}

/// Leaves with a goodbye, or vanishes with its input unread, which resets the connection.
async fn fickle(address: SocketAddr, mut random: fastrand::Rng) {
    loop {
        let stay = (SECOND / 2).mul_f64(random.f64());
        if random.bool() {
            let client = connect(address, Role::Fickle).await;
            sleep(stay).await;
            drop(client);
        } else {
            let mut stream = tokio::net::TcpStream::connect(address).await;
            if let Ok(stream) = &mut stream {
                let _ = stream.write_all(&hello(Role::Fickle)).await;
            }
            sleep(stay).await;
        }
    }
}

/// Sends 25,000 commands a second, just within the inbound rate, and then four times as many.
async fn flooder(address: SocketAddr, mut random: fastrand::Rng) {
    loop {
        if let Ok(mut client) = connect(address, Role::Flooder).await {
            let mut clock = interval(SECOND / 100);
            let calm_rounds = random.u32(200..600);
            for round in 0.. {
                clock.tick().await;
                for _ in 0..if round < calm_rounds { 250 } else { 1000 } {
                    let _ = client.send(&Shoot(EntityId::new(1)));
                }
                if std::iter::from_fn(|| client.try_recv().transpose())
                    .any(|incoming| incoming.is_err())
                {
                    break;
                }
            }
        }
        sleep(SECOND / 10).await;
    }
}
