//! Tests of reading a rules file, and of the errors for one that is not valid.

use std::error::Error;
use std::{fs, io};

use ratelimit_http::{ConfigError, MAX_FILE_SIZE, MAX_RULES, Rules};

use crate::file;

/// A rules file that uses every field. Later releases must still read it.
const SAMPLE: &str = include_str!("../samples/rules-v1.toml");

fn described(rules: &Rules) -> Vec<String> {
    rules.rules().iter().map(ToString::to_string).collect()
}

#[test]
fn the_stored_sample_is_read_however_it_was_saved() {
    let expected = [
        "login: token-bucket 5/min, burst 2, key ip path, methods POST, route /api/login, on store error deny",
        "pro: sliding-counter 1000/30d, key header:x-api-key, route /api/{*rest}, tier pro, on store error allow",
        "office: fixed-window 5/10s, key global, network 192.0.2.0/24, on store error local, shadow",
    ];
    let utf16 = format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts =
        ["\n", "\r\n", "\r", " \n\n"].map(|end| format!("\u{feff}{}", SAMPLE.replace('\n', end)));
    let saved = tempfile::NamedTempFile::new().unwrap();
    for bytes in texts.map(String::into_bytes).into_iter().chain([SAMPLE.into(), utf16]) {
        fs::write(&saved, bytes).unwrap();
        assert_eq!(described(&Rules::read(&saved).unwrap()), expected);
    }
}

#[test]
fn an_error_names_its_line_and_its_fix() {
    for (fields, line, fix) in [
        ("limit = '5/min'; limt = 3", 5, "expected one of `name`, `limit`"),
        ("limit = '5 a minute'", 4, "like 100/min"),
        ("limit = “5/min”", 4, "curly quote"),
        ("limit = 5", 4, "in quotes"),
        ("route = '/'", 2, "missing field `limit`"),
        ("limit = '5/min'; burst = 0", 5, "from 1"),
        ("limit = '5/min'; algorithm = 'fixed-window'; burst = 2", 6, "remove it"),
        ("limit = '5/min'; algorithm = 'gcra'", 5, "token-bucket"),
        ("limit = '5/min'; algorithm = 'warm-up'", 3, "use leaky-bucket"),
        ("limit = '5/min'; key = 'cookie'", 5, "header:NAME"),
        ("limit = '5/min'; key = []", 3, "one or more"),
        ("limit = '5/min'; route = 'api'", 5, "start it with /"),
        ("limit = '5/min'; route = '/api/*'", 5, "{*rest}"),
        ("limit = '5/min'; route = '/users/:id'", 5, "{name}"),
        ("limit = '5/min'; route = '/{*rest}/x'", 5, "must come last"),
        ("limit = '5/min'; methods = ['GET, POST']", 5, "[\"GET\", \"POST\"]"),
        ("limit = '5/min'; methods = ['*']", 5, "leave it out"),
        ("limit = '5/min'; methods = 'POTS'", 5, "\"POST\"?"),
        ("limit = '5/min'; burst = '10'", 5, "without quotes"),
        ("limit = '5/min'; route = ['/a', '/b']", 5, "a rule for each"),
        ("limit = '5/min'; shadow = 'yes'", 5, "true or false"),
        ("limit = '5/min'; burst = 99999999999999999999", 5, "too large"),
        ("limit = '5/min'; methods = 7", 5, "or a list"),
        ("limit = '5/min'; methods = []", 5, "leave the field out"),
        ("limit = '5/min'; network = '10.0.0.0/33'", 5, "10.0.0.0/8"),
        ("limit = '5/min'; on_store_error = 'open'", 5, "\"allow\""),
        ("limit = '5/min'; gateways = 2", 5, "above the first table"),
        ("limit = '5/min'; [[rule]]; name = 'r0'; limit = '1/s'", 6, "another rule has this name"),
        ("limit = '5/min'; [[rule]]; name = 'a\"b'; limit = '1/s'", 6, "ASCII"),
        ("limit = '5/min'; [[tier]]; name = 'a'; header = 'b'", 6, "`values`"),
    ] {
        let error = file(&[fields]).parse::<Rules>().unwrap_err();
        assert!(error.line == Some(line) && error.message.contains(fix), "{fields}: {error}");
    }
    let single = "[rule]\nname = 'a'".parse::<Rules>().unwrap_err();
    assert!(single.message.contains("double brackets"), "{single}");
}

#[test]
fn an_error_keeps_its_source() {
    let folder = tempfile::tempdir().unwrap();
    let missing = Rules::read(folder.path().join("rules.toml")).unwrap_err();
    let source = missing.source().unwrap().downcast_ref::<io::Error>().unwrap();
    assert_eq!(source.kind(), io::ErrorKind::NotFound);

    let invalid = file(&["limit = 'lots'"]).parse::<Rules>().unwrap_err();
    assert!(invalid.source().unwrap().is::<ConfigError>());
}

#[test]
fn an_error_does_not_repeat_a_secret() {
    for values in
        ["[s3cret]", "['s3cret' 'b']", "['s3cret', 7]", "'sha256:s3cret'", "{ s3cret = 1 }"]
    {
        let text = format!("rule = []\n[[tier]]\nname = 'a'\nheader = 'b'\nvalues = {values}");
        let error = text.parse::<Rules>().unwrap_err();
        assert!(error.line == Some(5) && !format!("{error:?}").contains("s3cret"), "{error}");
    }
}

#[test]
fn a_secret_in_the_wrong_place_is_not_repeated_either() {
    for text in [
        "[[tier]]\nname = 'a'\ns3cret = 'acme'",
        "tier = ['s3cret']",
        "gateways = 's3cret'",
        "s3cret = 1\ns3cret = 2",
    ] {
        let error = format!("rule = []\n{text}").parse::<Rules>().unwrap_err();
        assert!(error.line.is_some() && !format!("{error:?}").contains("s3cret"), "{error}");
    }
}

#[test]
fn the_limits_of_size_are_errors() {
    let message = |text: String| text.parse::<Rules>().unwrap_err().message;
    assert!(file(&["limit = '1/s'"; MAX_RULES]).parse::<Rules>().is_ok());
    assert!(message(file(&["limit = '1/s'"; MAX_RULES + 1])).contains("at most 1000"));
    assert!(message("#".repeat(MAX_FILE_SIZE + 1)).contains("8 MiB"));
    assert!(message(format!("rule = {}", "[".repeat(100_000))).contains("recurs"));
}
