//! A blocking HTTP client for the servers that a test has started.

use std::time::Duration;

use ureq::Agent;
use ureq::http::{HeaderMap, Request};

/// An HTTP response, with its body read to the end.
#[derive(Debug, Clone)]
pub struct Reply {
    /// Its status, or 0 if the connection failed.
    pub status: u16,
    /// Its body, or the error's message if the connection failed.
    pub body: String,
    headers: HeaderMap,
}

impl Reply {
    /// The value of a header, or `""` if there is no such header.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }
}

/// Sends a request such as `"GET /health"` to a loopback port, on a connection of its own.
pub fn request(port: u16, line: &str, headers: &[(&str, &str)], body: &str) -> Reply {
    let (method, path) = line.split_once(' ').expect("a method and a path");
    let mut request =
        Request::builder().method(method).uri(format!("http://127.0.0.1:{port}{path}"));
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let config = Agent::config_builder().http_status_as_error(false).proxy(None);
    let agent = config.timeout_global(Some(Duration::from_secs(60))).build().new_agent();
    match agent.run(request.body(body).expect("a valid request")) {
        Ok(mut response) => Reply {
            status: response.status().as_u16(),
            body: response.body_mut().read_to_string().unwrap_or_default(),
            headers: response.headers().clone(),
        },
        Err(error) => Reply { status: 0, body: error.to_string(), headers: HeaderMap::new() },
    }
}
