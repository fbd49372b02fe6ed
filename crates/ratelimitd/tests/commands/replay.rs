//! Tests of `ratelimitd replay`.

use std::io::Read;

use flate2::Compression;
use flate2::read::GzEncoder;
use serde_json::{Value, json};

use crate::support::{Folder, output, ratelimitd, rule};

fn replay(rules: &str, log: impl AsRef<[u8]>, options: &[&str]) -> Result<String, String> {
    let folder = Folder::new();
    let mut command = ratelimitd();
    command.args(["replay", "--rules"]).arg(folder.write("rules.toml", rules));
    output(command.arg(folder.write("access.log", log)).args(options))
}

/// Replays a log, and returns the `--json` output.
fn totals(rules: &str, log: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&replay(rules, log, &["--json"]).unwrap()).unwrap()
}

/// A log line for `GET /` from `host`, at `second` seconds after midnight.
fn line(host: &str, second: usize) -> String {
    let hour = second / 3_600;
    let minute = second / 60 % 60;
    let second = second % 60;
    format!(
        "{host} - - [31/Jan/2027:{hour:02}:{minute:02}:{second:02} +0000] \"GET / HTTP/1.1\" 200 5\n"
    )
}

test_data::test! {
    fn the_public_log_gives_the_expected_counts_even_when_shuffled() {
        let zipped = test_data::bytes("logs/nasa.log.gz");
        let text = test_data::unzipped("logs/nasa.log.gz");
        let mut lines: Vec<_> = text.lines().collect();
        lines.chunks_mut(5).for_each(<[_]>::reverse);
        for row in test_data::table("logs/expected.tsv") {
            let limit = format!("{}/{}s", row.get::<u64>("limit"), row.get::<u64>("window_seconds"));
            let rules = rule(&limit, &format!("algorithm = '{}'", row.get::<String>("algorithm")));
            for found in [totals(&rules, &zipped), totals(&rules, lines.join("\r\n"))] {
                let expected = (&json!(row.get::<u64>("requests")), &json!(row.get::<u64>("allowed")));
                assert_eq!((&found["requests"], &found["allowed"]), expected, "{row:?}");
            }
        }
    }
}

#[test]
fn every_form_of_a_line_is_read() {
    let log: [&[u8]; 11] = [
        br#"192.0.2.1 - - [31/Jan/2027:09:00:00 +0000] "POST /login HTTP/1.1" 200 5"#,
        br#"192.0.2.1 - a [b] c [31/Jan/2027:11:00:01 +0200] "POST /login?q=\"x\" HTTP/1.1" 200 5 "-" "a \"b\"""#,
        br#"example.com:443 192.0.2.1 - - [31/Jan/2027:09:00:02 +0000] "POST /x\x5C..\x5Clogin HTTP/2.0" 200 5"#,
        br#"10.0.0.1 - - [2027-01-31T09:00:03+00:00] "POST /login" 200 5 "-" "-" "192.0.2.1""#,
        br#"::ffff:192.0.2.1 - - [31/Jan/2027:09:00:04 +0000] "POST http://example.com/login HTTP/1.1" 200 -"#,
        b"192.0.2.1 - \xff [31/Jan/2027:09:00:05 +0000] \"POST /login HTTP/1.1\" 200 5 \"-\" \"\xff\"",
        br#"192.0.2.1 - - [31/Jan/2027:09:00:06 +0000] "-" 400 0"#,
        br#"host.example - - [31/Jan/2027:09:00:07 +0000] "POST /login HTTP/1.1" 200 5"#,
        br#"host.example - - [31/Jan/2027:09:00:08 +0000] "POST /login HTTP/1.1" 200 5"#,
        br#"192.0.2.1 - - [32/Jan/2027:09:00:09 +0000] "POST /login HTTP/1.1" 200 5"#,
        br#"192.0.2.1 - - [31/Jan/2027:09:00:10 +0000] "POST /lo"#,
    ];
    let rules = format!(
        "trusted_proxies = ['10.0.0.1']\n{}[[rule]]\nname = 'keys'\nkey = 'header:x-api-key'\nlimit = '1/h'\nshadow = true",
        rule("1/h", "route = '/login'\nmethods = ['POST']")
    );
    insta::assert_snapshot!(replay(&rules, log.join(&b'\n'), &[]).unwrap(), @r"
    9 requests: 3 allowed, 6 refused
    Lines that could not be read: 2. The first is line 10.

    only: 2 allowed, 6 refused; clients refused: 2
             5  192.0.2.1
             1  host.example

    keys (shadow): 2 allowed, 1 refused; clients refused: 1
      A log does not have this rule's header, so it was keyed by address.
             1  192.0.2.1
    ");
}

#[test]
fn a_prefix_is_not_the_client_and_a_proxy_is_pointed_out() {
    for prefix in
        ["web-1  | ", "Jan 31 09:00:00 10.0.0.9 nginx[7]: ", "2027-01-31T09:00:00Z stdout F "]
    {
        let log = ["192.0.2.1", "192.0.2.2"].map(|host| prefix.to_owned() + &line(host, 0));
        assert_eq!(totals(&rule("1/h", ""), log.concat())["allowed"], 2, "{prefix}");
    }
    let proxied = line("10.0.0.1", 0).replace('\n', r#" "-" "-" "192.0.2.1""#);
    assert!(replay(&rule("1/h", ""), proxied, &[]).unwrap().contains("trusted_proxies"));
}

#[test]
fn a_log_gives_the_same_result_however_it_was_saved() {
    let lines = [line("192.0.2.1", 0), "\n".into(), "junk\n".into(), line("192.0.2.1", 1)];
    let log = lines.concat();
    let gzip = |text: &String| {
        let mut zipped = Vec::new();
        GzEncoder::new(text.as_bytes(), Compression::fast()).read_to_end(&mut zipped).unwrap();
        zipped
    };
    let with_bom = format!("\u{feff}{log}");
    let utf16 = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let concatenated_gzips = lines.iter().flat_map(gzip).collect();
    let crlf = log.replace('\n', "\r\n");
    for saved in
        [log.trim_end().into(), crlf.into_bytes(), with_bom.into_bytes(), utf16, concatenated_gzips]
    {
        let found = totals(&rule("1/h", ""), saved);
        assert_eq!(
            [&found["requests"], &found["refused"], &found["first_unreadable_line"]],
            [2, 1, 3]
        );
    }
    let error = replay(&rule("1/h", ""), log.replace('\n', "\r"), &[]).unwrap_err();
    assert!(error.contains("LF or CRLF"), "{error}");
}

#[test]
fn a_huge_line_is_unreadable_and_the_next_line_is_read() {
    let huge = line("192.0.2.1", 0).replace('\n', &"x".repeat(1 << 20));
    let found = totals(&rule("1/h", ""), format!("{huge}\n{}", line("192.0.2.1", 1)));
    assert_eq!([&found["requests"], &found["unreadable"]], [1, 1]);
}

#[test]
fn one_wrong_date_does_not_stop_the_clock() {
    let mut log: Vec<_> = (0..50).map(|second| line("192.0.2.1", second * 10)).collect();
    log[10] = log[10].replace("2027", "2099");
    let found = totals(&rule("1/10s", ""), log.concat());
    assert_eq!((&found["allowed"], &found["late"]), (&json!(50), &json!(0)));
}

#[test]
fn a_log_that_cannot_give_a_true_answer_is_an_error() {
    let rules = rule("1/s", "");
    let lines = |from: usize| (from..from + 2_000).map(|it| line("192.0.2.1", it));
    let newest_first: String = lines(2_000).chain(lines(0)).collect();
    assert!(replay(&rules, &newest_first, &[]).unwrap_err().contains("oldest first"));
    assert!(
        replay(&rules, &newest_first, &["--reorder", "4000"]).unwrap().contains("4000 allowed")
    );
    assert!(replay(&rules, r#"{"json": true}"#, &[]).unwrap_err().contains("common or combined"));

    let mut cut = Vec::new();
    let zipped = GzEncoder::new(newest_first.as_bytes(), Compression::fast());
    zipped.take(2_000).read_to_end(&mut cut).unwrap();
    assert!(replay(&rules, cut, &[]).unwrap_err().contains("cut short"));
}
