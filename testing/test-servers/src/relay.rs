//! A connection that breaks at the worst moment.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

/// Passes connections on to a server, and can lose one of its answers.
#[derive(Debug)]
pub struct Relay {
    port: u16,
    armed: Arc<AtomicBool>,
}

impl Relay {
    /// A relay to this loopback port, which lasts as long as the process.
    pub fn to(server: u16) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
        let port = listener.local_addr().expect("it is bound").port();
        let armed = Arc::<AtomicBool>::default();
        let trigger = Arc::clone(&armed);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let trigger = Arc::clone(&trigger);
                thread::spawn(move || pass_on(client, server, &trigger));
            }
        });
        Self { port, armed }
    }

    /// Its URL, as a Redis server.
    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// The next answer of a script is lost, and its connection closed. The script has run by then.
    pub fn lose_next_answer(&self) {
        self.armed.store(true, SeqCst);
    }
}

fn pass_on(mut client: TcpStream, server: u16, armed: &AtomicBool) -> io::Result<()> {
    let mut server = TcpStream::connect((Ipv4Addr::LOCALHOST, server))?;
    let (mut from, mut to) = (client.try_clone()?, server.try_clone()?);
    thread::spawn(move || io::copy(&mut from, &mut to).and(to.shutdown(Shutdown::Both)));
    let mut answer = [0; 4_096];
    loop {
        let length = server.read(&mut answer)?;
        let is_an_array = answer[0] == b'*';
        if length == 0 || (is_an_array && armed.swap(false, SeqCst)) {
            return client.shutdown(Shutdown::Both);
        }
        client.write_all(&answer[..length])?;
    }
}
