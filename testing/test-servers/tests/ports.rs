//! `Process::listening` takes a port that accepts connections to mean that its server is up. So
//! nothing else may ever accept one on a port that `free_port` has returned.

use std::env;
use std::net::{Ipv4Addr, TcpStream};
use std::process::Command;
use std::thread;

use test_servers::free_port;

#[test]
fn nothing_answers_on_a_free_port_while_other_threads_start_programs() {
    let starter = thread::spawn(|| {
        for _ in 0..100 {
            Command::new(env::current_exe().unwrap()).arg("--list").output().unwrap();
        }
    });
    while !starter.is_finished() {
        let port = free_port();
        assert!(TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_err(), "{port} answers");
    }
    starter.join().unwrap();
}
