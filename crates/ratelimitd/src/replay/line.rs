//! One line of an access log.

use std::borrow::Cow;
use std::net::IpAddr;

use axum::http::header::{REFERER, USER_AGENT};
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use jiff::Timestamp;
use memchr::{memchr, memchr2, memmem};
use ratelimit::Time;

pub const EXAMPLE: &str =
    r#"203.0.113.7 - - [31/Jan/2027:09:30:00 +0000] "GET / HTTP/1.1" 200 512"#;

/// The quoted fields after the request: two of the combined format, and one that nginx's own adds.
pub const HEADERS: [HeaderName; 3] =
    [REFERER, USER_AGENT, HeaderName::from_static("x-forwarded-for")];

#[derive(Debug)]
pub struct Entry<'a> {
    /// An address, or a name.
    pub host: &'a str,
    pub user: Option<&'a str>,
    pub time: &'a [u8],
    request: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Entry<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        // From the request backward, since a user's name may hold anything but a quote.
        let time_end =
            memchr(b'"', line).and_then(|quote| memchr::memrchr(b']', &line[..quote]))?;
        let time_start = memchr::memrchr(b'[', &line[..time_end])?;
        let words = line[..time_start].split(u8::is_ascii_whitespace).filter(|it| !it.is_empty());
        let mut words = words.rev().map(|word| str::from_utf8(word).unwrap_or("-"));
        let (user, _identity) = (words.next().filter(|user| *user != "-"), words.next());
        // A virtual host or a log collector's prefix may come first, and a user's name have spaces.
        let third = words.next()?;
        let is_an_address = |word: &&str| word.parse::<IpAddr>().is_ok();
        let host = [third].into_iter().chain(words).find(is_an_address).unwrap_or(third);
        let (request, rest) = quoted(&line[time_end..])?;
        let is_a_host =
            host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".:-_%".contains(&byte));
        let time = &line[time_start + 1..time_end];
        is_a_host.then_some(Self { host, user, time, request, rest })
    }

    /// A request that made no sense to the server has neither, and still counts.
    pub fn method_and_target(&self) -> (&'a str, Cow<'a, [u8]>) {
        let Some(space) = memchr(b' ', self.request) else { return ("", Cow::default()) };
        let target = self.request[space..].trim_ascii();
        let target = &target[..memmem::rfind(target, b" HTTP/").unwrap_or(target.len())];
        (str::from_utf8(&self.request[..space]).unwrap_or_default(), unescape(target))
    }

    pub fn write_headers(&self, headers: &mut HeaderMap) {
        headers.clear();
        let mut rest = self.rest;
        for name in HEADERS {
            let Some((text, after)) = quoted(rest) else { return };
            if let Some(Ok(value)) = (text != b"-").then(|| HeaderValue::from_bytes(text)) {
                headers.insert(name, value);
            }
            rest = after;
        }
    }
}

/// The next text in quotes, and what follows it.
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

/// nginx logs an odd byte as `\x5C`, which means what `%5C` does. Apache also has `\\` and `\"`.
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

/// Remembers the last, which most lines of a busy log share.
#[derive(Default)]
pub struct Timestamps {
    text: Vec<u8>,
    time: Option<Time>,
}

impl Timestamps {
    /// `31/Jan/2027:09:30:00 +0000`, or ISO 8601.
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
