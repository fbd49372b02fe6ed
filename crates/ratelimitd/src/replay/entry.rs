//! Parses one line of an access log in the common or combined format of Apache and nginx.
//!
//! ```text
//! host identity user [time] "request" status size "referer" "user agent"
//! ```

use std::borrow::Cow;
use std::net::IpAddr;

use axum::http::header::{REFERER, USER_AGENT};
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use jiff::Timestamp;
use memchr::{memchr, memchr2, memmem};
use ratelimit::Time;

/// A valid line, for error messages.
pub const EXAMPLE: &str =
    r#"203.0.113.7 - - [31/Jan/2027:09:30:00 +0000] "GET / HTTP/1.1" 200 512"#;

/// The headers in the quoted fields after the request. The combined format has the first two, and
/// the `main` format in nginx's sample configuration adds the third.
pub const LOGGED_HEADERS: [HeaderName; 3] =
    [REFERER, USER_AGENT, HeaderName::from_static("x-forwarded-for")];

/// The fields of one line, borrowed from its text.
#[derive(Debug)]
pub struct Entry<'a> {
    /// The client's IP address or host name.
    pub host: &'a str,
    pub user: Option<&'a str>,
    /// The text between the square brackets. See [`TimestampParser`].
    pub time: &'a [u8],
    /// The request line, such as `GET / HTTP/1.1`, still with the log's escapes.
    request: &'a [u8],
    /// Everything after the request line.
    rest: &'a [u8],
}

impl<'a> Entry<'a> {
    /// Returns `None` if the line is not in a known format.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        // The fields are found by going backwards from the request's opening quote, because a user
        // name may contain any character except a quote.
        let time_end =
            memchr(b'"', line).and_then(|quote| memchr::memrchr(b']', &line[..quote]))?;
        let time_start = memchr::memrchr(b'[', &line[..time_end])?;
        let words = line[..time_start].split(u8::is_ascii_whitespace).filter(|it| !it.is_empty());
        let mut words = words.rev().map(|word| str::from_utf8(word).unwrap_or("-"));
        let user = words.next().filter(|user| *user != "-");
        let _identity = words.next();
        // The host is normally the third word before the time, but spaces in the user name move it
        // further back. It need not be the first word either, because a virtual host or a log
        // collector's prefix may precede it. So we take the nearest IP address, if there is one.
        let third = words.next()?;
        let is_an_address = |word: &&str| word.parse::<IpAddr>().is_ok();
        let host = [third].into_iter().chain(words).find(is_an_address).unwrap_or(third);
        let (request, rest) = quoted(&line[time_end..])?;
        let is_a_host =
            host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".:-_%".contains(&byte));
        let time = &line[time_start + 1..time_end];
        is_a_host.then_some(Self { host, user, time, request, rest })
    }

    /// The request's method and target. Both are empty if the request line was malformed, and such
    /// a request still counts against the rules that select by neither.
    pub fn method_and_target(&self) -> (&'a str, Cow<'a, [u8]>) {
        let Some(space) = memchr(b' ', self.request) else { return ("", Cow::default()) };
        let target = self.request[space..].trim_ascii();
        let target = &target[..memmem::rfind(target, b" HTTP/").unwrap_or(target.len())];
        (str::from_utf8(&self.request[..space]).unwrap_or_default(), unescape(target))
    }

    /// Replaces the contents of `headers` with the headers that this line records.
    pub fn write_headers(&self, headers: &mut HeaderMap) {
        headers.clear();
        let mut rest = self.rest;
        for name in LOGGED_HEADERS {
            let Some((text, after)) = quoted(rest) else { return };
            if let Some(Ok(value)) = (text != b"-").then(|| HeaderValue::from_bytes(text)) {
                headers.insert(name, value);
            }
            rest = after;
        }
    }
}

/// Returns the next text in double quotes, and what follows it. A backslash escapes a quote.
fn quoted(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let start = memchr(b'"', text)? + 1;
    let mut end = start;
    loop {
        end += memchr2(b'"', b'\\', text.get(end..)?)?;
        if text[end] == b'"' {
            return Some((&text[start..end], &text[end + 1..]));
        }
        end += 2;
    }
}

/// Undoes the log's escapes in a target. nginx writes a special byte as `\x5C`, which this turns into
/// the equivalent `%5C`. Apache also writes `\\` and `\"`.
fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return text.into();
    }
    let mut bytes = text.iter().copied();
    let next = || match bytes.next()? {
        b'\\' => bytes.next().map(|escaped| if escaped == b'x' { b'%' } else { escaped }),
        byte => Some(byte),
    };
    std::iter::from_fn(next).collect()
}

/// Parses timestamps, and caches the last one, because in a busy log most lines repeat it.
#[derive(Default)]
pub struct TimestampParser {
    text: Vec<u8>,
    time: Option<Time>,
}

impl TimestampParser {
    /// Parses a time like `31/Jan/2027:09:30:00 +0000`, or one in ISO 8601.
    pub fn parse(&mut self, text: &[u8]) -> Option<Time> {
        if self.text != text {
            text.clone_into(&mut self.text);
            let common = Timestamp::strptime("%d/%b/%Y:%H:%M:%S %z", text).ok();
            let timestamp = common.or_else(|| str::from_utf8(text).ok()?.parse().ok());
            self.time =
                timestamp.and_then(|it| it.as_nanosecond().try_into().ok()).map(Time::from_nanos);
        }
        self.time
    }
}
