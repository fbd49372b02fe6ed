//! Encodes and decodes a stored response. `docs/formats.md` describes the bytes.

use bytes::{Buf, BufMut, Bytes};
use http::header::{CONNECTION, DATE, TRANSFER_ENCODING};
use http::response::Parts;
use http::{HeaderMap, HeaderName, HeaderValue, StatusCode};

const VERSION: u8 = 1;
// The second byte of a record says which kind it is.
const WHOLE: u8 = 0;
const STATUS_ONLY: u8 = 1;

/// A stored response, decoded.
pub(crate) enum Record {
    Whole(StatusCode, HeaderMap, Bytes),
    /// The body was too large, failed or had trailers, so only the status was stored.
    StatusOnly(StatusCode),
}

pub(crate) fn encode_whole(head: &Parts, body: &[u8]) -> Bytes {
    // These headers describe one transmission of the response, and the server writes them afresh.
    let is_kept = |name: &HeaderName| {
        ![CONNECTION, DATE, TRANSFER_ENCODING].contains(name) && name != "keep-alive"
    };
    let headers = || head.headers.iter().filter(|(name, _)| is_kept(name));
    let size: usize = headers().map(|(name, value)| 8 + name.as_str().len() + value.len()).sum();
    let mut record = start(WHOLE, head.status, 4 + size + body.len());
    record.put_u32_le(headers().count() as u32);
    for text in headers().flat_map(|(name, value)| [name.as_ref(), value.as_bytes()]) {
        record.put_u32_le(text.len() as u32);
        record.put_slice(text);
    }
    record.put_slice(body);
    record.into()
}

pub(crate) fn encode_status_only(status: StatusCode) -> Bytes {
    start(STATUS_ONLY, status, 0).into()
}

/// Starts a record with its version, kind and status.
fn start(kind: u8, status: StatusCode, extra_capacity: usize) -> Vec<u8> {
    let mut record = Vec::with_capacity(4 + extra_capacity);
    record.put_slice(&[VERSION, kind]);
    record.put_u16_le(status.as_u16());
    record
}

/// Returns `None` if the record is damaged, or of an unknown version.
pub(crate) fn decode(mut record: Bytes) -> Option<Record> {
    let version = record.try_get_u8().ok()?;
    let kind = record.try_get_u8().ok()?;
    let status = StatusCode::from_u16(record.try_get_u16_le().ok()?).ok()?;
    match (version, kind) {
        (VERSION, WHOLE) => Some(Record::Whole(status, read_headers(&mut record)?, record)),
        (VERSION, STATUS_ONLY) => Some(Record::StatusOnly(status)),
        _ => None,
    }
}

fn read_headers(record: &mut Bytes) -> Option<HeaderMap> {
    let count = record.try_get_u32_le().ok()?;
    let mut headers = HeaderMap::new();
    let mut text = || {
        let length = record.try_get_u32_le().ok()? as usize;
        (length <= record.len()).then(|| record.split_to(length))
    };
    for _ in 0..count {
        let name = HeaderName::from_bytes(&text()?).ok()?;
        headers.try_append(name, HeaderValue::from_maybe_shared(text()?).ok()?).ok()?;
    }
    Some(headers)
}
