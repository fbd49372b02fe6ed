//! The rules, which say which requests are limited and how, and the file that they are read from.

mod error;
mod file;
mod key_part;
mod network;
mod route;
mod rule;
mod set;
mod tiers;
mod toml_fields;

pub use error::RulesError;
pub use file::MAX_FILE_SIZE;
pub use key_part::KeyPart;
pub use network::Network;
pub use route::Route;
pub use rule::Rule;
pub use set::{MAX_RULES, Rules};
