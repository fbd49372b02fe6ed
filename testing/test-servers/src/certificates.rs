//! Certificates for a server with TLS.

use std::fs;

use tempfile::TempDir;

/// A self-signed certificate for 127.0.0.1 and its private key, both in PEM.
#[derive(Debug)]
pub struct Certificates {
    /// The certificate.
    pub certificate: String,
    /// Its private key.
    pub key: String,
    folder: TempDir,
}

impl Certificates {
    /// Generates a new key and certificate.
    pub fn generate() -> Self {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).expect("a certificate");
        let certificate = made.cert.pem();
        let key = made.signing_key.serialize_pem();
        let folder = TempDir::new().expect("a folder");
        fs::write(folder.path().join("both.pem"), format!("{certificate}{key}")).expect("a file");
        Self { certificate, key, folder }
    }

    /// The `redis.conf` lines for mutual TLS on `port`: the server presents this certificate, and
    /// requires its clients to present it too.
    pub fn options(&self, port: u16) -> String {
        let file = self.folder.path().join("both.pem");
        let files = ["cert", "key", "ca-cert"].map(|it| format!("tls-{it}-file {file:?}\n"));
        format!("tls-port {port}\n{}", files.concat())
    }
}
