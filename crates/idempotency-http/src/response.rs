//! Captures a handler's response for the store, and replays a stored one.

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderName, HeaderValue, Response, StatusCode};
use http_body::{Body, Frame};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, BodyStream, Either, StreamBody};
use problem_json::problem;
use tower::BoxError;

use crate::record::{self, Record};

const REPLAYED: HeaderName = HeaderName::from_static("idempotent-replayed");

/// The body of the layer's responses: the inner service's own body, one that was partly buffered and
/// streams the rest, or one that is wholly in memory.
pub type ResponseBody<B> = problem_json::Body<Either<B, UnsyncBoxBody<Bytes, BoxError>>>;

/// Converts a response to the layer's body type without reading it.
pub(crate) fn pass_through<B>(response: Response<B>) -> Response<ResponseBody<B>> {
    response.map(|body| Either::Left(Either::Left(body)))
}

/// Buffers up to `limit` bytes of the body. Returns the record to store, and the response to send.
///
/// If the body is larger, fails or has trailers, only the status is stored, but this client still gets
/// the whole response.
pub(crate) async fn capture<B, Out>(
    response: Response<B>,
    limit: usize,
) -> (Bytes, Response<ResponseBody<Out>>)
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    let (head, body) = response.into_parts();
    let mut body = Box::pin(body.map_err(Into::into));
    let mut read = Vec::new();
    let last = loop {
        match body.frame().await {
            Some(Ok(frame))
                if frame.data_ref().is_some_and(|data| read.len() + data.len() <= limit) =>
            {
                read.extend_from_slice(&frame.into_data().unwrap_or_default());
            }
            Some(other) => break other,
            None => {
                return (
                    record::encode_whole(&head, &read),
                    Response::from_parts(head, Either::Right(read.into())),
                );
            }
        }
    };
    let rest = stream::iter([Ok(Frame::data(read.into())), last]).chain(BodyStream::new(body));
    let rest = Either::Left(Either::Right(UnsyncBoxBody::new(StreamBody::new(rest))));
    (record::encode_status_only(head.status), Response::from_parts(head, rest))
}

/// Builds the response to a retry from a stored record.
pub(crate) fn replay<B>(record: Bytes) -> Response<ResponseBody<B>> {
    let mut response = match record::decode(record) {
        Some(Record::Whole(status, headers, body)) => {
            let mut response = Response::new(Either::Right(body.into()));
            *response.status_mut() = status;
            *response.headers_mut() = headers;
            response
        }
        Some(Record::StatusOnly(status)) => {
            let detail = "This request was carried out, but its response could not be kept.";
            problem(StatusCode::GONE, detail, [("original-status", status.as_u16().into())])
        }
        None => problem(
            StatusCode::SERVICE_UNAVAILABLE,
            "This server cannot read the stored response.",
            [],
        ),
    };
    response.headers_mut().insert(REPLAYED, HeaderValue::from_static("true"));
    response
}
