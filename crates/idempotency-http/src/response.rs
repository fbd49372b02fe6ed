//! Keeping a response while it goes to its client, and giving it again.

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

/// The service's own body, what is left of one that was partly read, or a whole one in memory.
pub type ResponseBody<B> = problem_json::Body<Either<B, UnsyncBoxBody<Bytes, BoxError>>>;

pub(crate) fn untouched<B>(response: Response<B>) -> Response<ResponseBody<B>> {
    response.map(|body| Either::Left(Either::Left(body)))
}

/// Gives the record, and the response for this client, who gets all of it however large it is.
pub(crate) async fn keep<B, Out>(
    response: Response<B>,
    limit: usize,
) -> (Bytes, Response<ResponseBody<Out>>)
where
    B: Body<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    let (head, body) = response.into_parts();
    let (mut body, mut read) = (Box::pin(body.map_err(Into::into)), Vec::new());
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
                    record::whole(&head, &read),
                    Response::from_parts(head, Either::Right(read.into())),
                );
            }
        }
    };
    let rest = stream::iter([Ok(Frame::data(read.into())), last]).chain(BodyStream::new(body));
    let rest = Either::Left(Either::Right(UnsyncBoxBody::new(StreamBody::new(rest))));
    (record::status_only(head.status), Response::from_parts(head, rest))
}

pub(crate) fn replay<B>(record: Bytes) -> Response<ResponseBody<B>> {
    let mut response = match record::read(record) {
        Some(Record::Whole(status, headers, body)) => {
            let mut response = Response::new(Either::Right(body.into()));
            (*response.status_mut(), *response.headers_mut()) = (status, headers);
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
