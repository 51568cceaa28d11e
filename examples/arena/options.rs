//! The command line.

use std::net::{Ipv4Addr, SocketAddr};
use std::process::exit;

use lexopt::prelude::*;

const USAGE: &str = "\
Usage: arena [options]

  --port N      the TCP and UDP port; 0 takes a free one [default: 8080]
  --host IP     the address to listen on [default: 127.0.0.1]
  --bots N      how many bots play [default: 300]
  --typescript  print the page's types, and exit";

pub(crate) struct Options {
    pub address: SocketAddr,
    pub bots: u16,
    pub typescript: bool,
}

impl Options {
    pub(crate) fn from_args() -> Self {
        Self::parse().unwrap_or_else(|error| {
            eprintln!("error: {error}\n\n{USAGE}");
            exit(2)
        })
    }

    fn parse() -> Result<Self, lexopt::Error> {
        let mut options =
            Self { address: (Ipv4Addr::LOCALHOST, 8080).into(), bots: 300, typescript: false };
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Long("port") => options.address.set_port(parser.value()?.parse()?),
                Long("host") => options.address.set_ip(parser.value()?.parse()?),
                Long("bots") => options.bots = parser.value()?.parse()?,
                Long("typescript") => options.typescript = true,
                Long("help") | Short('h') => {
                    println!("{USAGE}");
                    exit(0)
                }
                _ => return Err(argument.unexpected()),
            }
        }
        Ok(options)
    }
}
