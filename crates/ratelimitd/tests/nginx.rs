//! The shipped configuration, in the real nginx.

#[path = "support/proxy.rs"]
mod proxy;
mod support;

use std::process::Command;

use test_servers::{Process, program};

#[test]
#[ignore = "needs nginx: cargo xtask ci runs it"]
fn nginx_limits_each_client() {
    proxy::check(include_str!("../deploy/nginx.conf"), |folder, shipped, port| {
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
        let temporary = temporary.map(|kind| format!("{kind}_temp_path {kind};")).concat();
        let whole = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
             http {{ access_log off; {temporary}\n{shipped} }}"
        );
        let mut command = Command::new(program(&["nginx"]));
        command.args(["-e", "stderr", "-p"]).arg(folder.0.path());
        Process::listening(command.arg("-c").arg(folder.write("nginx.conf", whole)), port)
    });
}
