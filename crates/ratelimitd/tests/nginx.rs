//! Tests `deploy/nginx.conf` in a real nginx.

#[path = "support/proxy.rs"]
mod proxy;
mod support;

use std::process::Command;

use support::{Folder, Gateway, rule};
use test_servers::{Process, free_port, program, request};

const SHIPPED: &str = include_str!("../deploy/nginx.conf");

/// Starts nginx with `shipped` inside its `http` block, and with all its files in `folder`.
fn start(folder: &Folder, shipped: String, port: u16) -> Process {
    let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    let temporary = temporary.map(|kind| format!("{kind}_temp_path {kind};")).concat();
    let whole = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
         http {{ access_log off; {temporary}\n{shipped} }}"
    );
    let mut command = Command::new(program(&["nginx"]));
    command.args(["-e", "stderr", "-p"]).arg(folder.0.path());
    Process::listening(command.arg("-c").arg(folder.write("nginx.conf", whole)), port)
}

#[test]
#[ignore = "needs nginx: cargo xtask ci runs it"]
fn nginx_limits_each_client() {
    proxy::check(SHIPPED, start);
}

#[test]
#[ignore = "needs nginx: cargo xtask ci runs it"]
fn an_internal_redirect_is_counted_once_and_the_host_is_the_clients() {
    let gateway = Gateway::start(&rule("2/h", "key = 'header:host'"), &[]);
    let port = free_port();
    gateway.folder.write("index.html", "page");
    let text = SHIPPED
        .replace("proxy_pass http://127.0.0.1:3000;", "root .; try_files $uri /index.html;")
        .replace(":8000", &format!(":{port}"))
        .replace(":8080", &format!(":{}", gateway.port));
    let _nginx = start(&gateway.folder, text, port);
    let status = |host| request(port, "GET /any/page", &[("host", host)], "").status;
    assert_eq!(["a.test", "a.test", "a.test", "b.test"].map(status), [200, 200, 429, 200]);
}
