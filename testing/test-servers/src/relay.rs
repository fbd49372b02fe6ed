//! A TCP proxy that can break a connection after a script has run but before its reply arrives.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

/// Forwards connections to a Redis server, and can drop one of the server's replies.
#[derive(Debug)]
pub struct Relay {
    port: u16,
    drops_next_reply: Arc<AtomicBool>,
}

impl Relay {
    /// Starts a relay to this loopback port. Its threads run until the test process ends.
    pub fn to(server: u16) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
        let port = listener.local_addr().expect("it is bound").port();
        let drops_next_reply = Arc::<AtomicBool>::default();
        let flag = Arc::clone(&drops_next_reply);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let flag = Arc::clone(&flag);
                thread::spawn(move || forward(client, server, &flag));
            }
        });
        Self { port, drops_next_reply }
    }

    /// The `redis://` URL that reaches the server through the relay.
    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// Drops the next reply to a script, and closes that connection. The script has run by then.
    pub fn drop_next_reply(&self) {
        self.drops_next_reply.store(true, SeqCst);
    }
}

/// Copies bytes both ways between one client and the server.
fn forward(mut client: TcpStream, server: u16, drops_next_reply: &AtomicBool) -> io::Result<()> {
    let mut server = TcpStream::connect((Ipv4Addr::LOCALHOST, server))?;
    let mut from = client.try_clone()?;
    let mut to = server.try_clone()?;
    thread::spawn(move || io::copy(&mut from, &mut to).and(to.shutdown(Shutdown::Both)));
    let mut reply = [0; 4_096];
    loop {
        let length = server.read(&mut reply)?;
        // A script's reply is an array, which starts with `*`. The replies to `PING` and `AUTH` are not.
        let is_an_array = reply[0] == b'*';
        if length == 0 || (is_an_array && drops_next_reply.swap(false, SeqCst)) {
            return client.shutdown(Shutdown::Both);
        }
        client.write_all(&reply[..length])?;
    }
}
