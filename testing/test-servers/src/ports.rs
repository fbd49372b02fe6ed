//! Finds loopback ports for servers, so that no two tests get the same one.
//!
//! A port is unbound between being chosen and its server starting, and while a test has its server
//! killed. So each test process reserves a block of ports, which no other test process chooses from.

use std::iter;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering};

use socket2::{Domain, Socket, Type};

/// These are below the ephemeral ports, so the system gives none of them to an outgoing connection.
const PORTS: Range<u16> = 12_000..30_000;
const PORTS_PER_BLOCK: u16 = 500;

/// The block of ports that this process has reserved.
struct Block {
    first_port: u16,
    /// Listening on the block's first port is what reserves it, until the process ends.
    _reservation: TcpListener,
}

static BLOCK: LazyLock<Block> = LazyLock::new(|| {
    let reserve = |first_port| {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, first_port)).ok()?;
        Some(Block { first_port, _reservation: listener })
    };
    PORTS.step_by(PORTS_PER_BLOCK.into()).find_map(reserve).expect("a free block of ports")
});

/// A port that nothing listens on. The same port comes up again only after about 500 others.
pub fn free_port() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let next = || BLOCK.first_port + NEXT.fetch_add(1, Ordering::Relaxed) % PORTS_PER_BLOCK;
    let mut candidates = iter::repeat_with(next).take(PORTS_PER_BLOCK.into());
    candidates.find(|&port| port != BLOCK.first_port && can_bind(port)).expect("a free port")
}

/// Tests a port by binding it without listening.
///
/// A child process that another thread is spawning holds a copy of this socket for a moment. If the
/// socket listened, that copy would accept connections meant for a server that is not up yet.
fn can_bind(port: u16) -> bool {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).expect("a socket");
    // This lets the server bind the port even while such a copy exists.
    socket.set_reuse_address(true).expect("the option can be set");
    socket.bind(&SocketAddr::from((Ipv4Addr::LOCALHOST, port)).into()).is_ok()
}
