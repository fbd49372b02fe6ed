//! Tests `deploy/Caddyfile` in a real Caddy.

#[path = "support/proxy.rs"]
mod proxy;
mod support;

use std::process::Command;

use test_servers::{Process, program};

#[test]
#[ignore = "needs caddy: cargo xtask ci runs it"]
fn caddy_limits_each_client() {
    proxy::check(include_str!("../deploy/Caddyfile"), |folder, shipped, port| {
        let file = folder.write("Caddyfile", format!("{{\n\tadmin off\n}}\n{shipped}"));
        let mut command = Command::new(program(&["caddy"]));
        command
            .envs(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, folder.0.path())));
        Process::listening(command.args(["run", "--config"]).arg(file), port)
    });
}
