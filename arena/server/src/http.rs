//! The way of every request: other sites are refused, the caller is signed in, admitted and held to
//! their limits, and then the route's handler runs on a thread that may block.

use std::fs::File;
use std::io::Read;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use agon_course::term::Assignment;
use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::{FromRequestParts, Query, RawPathParams, Request};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, on};
use futures_util::StreamExt;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::access::Caller;
use crate::accounts::{Account, is_same_secret};
use crate::api::{Handler, ROUTES, Route};
use crate::app::App;
use crate::error::{ApiError, HostError};
use crate::limits::SMALL_BYTES;

/// A reverse proxy shows with this that it is the one who names the user.
const PROXY_SECRET_HEADER: &str = "x-agon-proxy-secret";
/// How long a whole body may take to arrive.
const BODY_TIME: Duration = Duration::from_secs(120);
/// A body that is too large is read this far, since a client that is cut off shows no answer.
const MOST_DISCARDED_BYTES: usize = 256 << 20;
/// The bytes of large bodies that are in memory at once. Small ones never wait for these.
static LARGE_BODIES: Semaphore = Semaphore::const_new(64 << 20);

/// What every answer says unless it says otherwise.
const USUAL_HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", "default-src 'none'; frame-ancestors 'none'; sandbox"),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

/// A request of somebody who is admitted to its route.
pub struct Call {
    pub app: Arc<App>,
    pub caller: Caller,
    pub body: Bytes,
    /// When the last byte arrived.
    pub time: Timestamp,
    parameters: RawPathParams,
    uri: Uri,
}

pub enum Reply {
    Now(Response),
    /// It waits without a thread.
    Later(Pin<Box<dyn Future<Output = Answer> + Send>>),
}

pub type Answer = Result<Reply, ApiError>;

impl Call {
    /// What stands for `{name}` in the route's path.
    pub fn parameter(&self, name: &str) -> &str {
        self.parameters.iter().find(|(key, _)| *key == name).map_or("", |(_, value)| value)
    }

    pub fn id(&self) -> Result<i64, ApiError> {
        self.parameter("id").parse().map_err(|_| ApiError::NotFound("id"))
    }

    pub fn assignment(&self) -> Result<&Assignment, ApiError> {
        self.caller.assignment(self.parameter("assignment"))
    }

    pub fn query<T: DeserializeOwned>(&self) -> Result<T, ApiError> {
        let Query(query) =
            Query::try_from_uri(&self.uri).map_err(|it| ApiError::BadRequest(it.body_text()))?;
        Ok(query)
    }

    /// No body reads as `{}`.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, ApiError> {
        let body = if self.body.is_empty() { &b"{}"[..] } else { &self.body };
        serde_json::from_slice(body).map_err(|error| ApiError::BadRequest(error.to_string()))
    }

    /// Waits for `ready`, and then goes on with `finish` on a thread that may block.
    pub fn after<T: Send + 'static>(
        self,
        ready: impl Future<Output = T> + Send + 'static,
        finish: impl FnOnce(Call, T) -> Answer + Send + 'static,
    ) -> Answer {
        let call = Call { body: Bytes::new(), ..self };
        Ok(Reply::Later(Box::pin(async move {
            let value = ready.await;
            on_thread(Box::new(move || finish(call, value))).await
        })))
    }
}

impl Reply {
    pub fn json(value: &impl Serialize) -> Answer {
        Reply::with_status(StatusCode::OK, value)
    }

    pub fn with_status(status: StatusCode, value: &impl Serialize) -> Answer {
        Ok(Reply::Now(json_response(status, serde_json::to_vec(value).map_err(HostError::from)?)))
    }

    pub fn done() -> Answer {
        Ok(Reply::Now(StatusCode::NO_CONTENT.into_response()))
    }

    /// Sends a file of any size, piece by piece, for the browser to save.
    pub fn download(name: &str, file: File) -> Answer {
        let length = file.metadata().map_err(HostError::from)?.len();
        let pieces = futures_util::stream::try_unfold(file, async |file| {
            let read = move || {
                let mut piece = Vec::new();
                let count = (&file).take(256 << 10).read_to_end(&mut piece)?;
                std::io::Result::Ok((count > 0).then_some((piece, file)))
            };
            spawn_blocking(read).await?
        });
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_");
        let headers = [
            (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
            (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
            (header::CONTENT_LENGTH, length.to_string()),
        ];
        Ok(Reply::Now((headers, Body::from_stream(pieces)).into_response()))
    }
}

fn json_response(status: StatusCode, json: Vec<u8>) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], json).into_response()
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        #[derive(Serialize)]
        struct Refusal {
            error: String,
        }
        let error = match &self {
            ApiError::Host(cause) => cause.report().to_owned(),
            other => other.to_string(),
        };
        let json = serde_json::to_vec(&Refusal { error }).unwrap_or_default();
        let mut response = json_response(self.status(), json);
        if matches!(self, ApiError::NotSignedIn) {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

pub fn router(app: &Arc<App>) -> Router {
    let mut router = Router::new().fallback(async || ApiError::NotFound("page"));
    for route in ROUTES {
        let (app, (method, path)) = (Arc::clone(app), route.method_and_path());
        let method = axum::http::Method::from_bytes(method.as_bytes()).ok();
        let method = method.and_then(|it| MethodFilter::try_from(it).ok()).expect("it is a method");
        let handler = move |request: Request| async move { respond(app, route, request).await };
        router = router.route(path, on(method, handler));
    }
    USUAL_HEADERS.into_iter().fold(router, |router, (name, value)| {
        let (name, value) = (HeaderName::from_static(name), HeaderValue::from_static(value));
        router.layer(SetResponseHeaderLayer::if_not_present(name, value))
    })
}

async fn respond(app: Arc<App>, route: &Route, request: Request) -> Result<Response, ApiError> {
    let (mut head, body) = request.into_parts();
    if !app.address.is_own_host(&head.headers) {
        return Err(ApiError::OtherSite);
    }
    let (access, handler) = match route.handler {
        Handler::Page(page) => return page(&head.headers),
        Handler::Api(access, handler) => (access, handler),
    };
    if !app.address.is_own_origin(&head.headers) {
        return Err(ApiError::OtherSite);
    }
    let account = signed_in(&app, &head.headers).ok_or(ApiError::NotSignedIn)?;
    let caller = Caller::admit(Arc::clone(&account), app.course.state(), access)?;
    account.usage.count_request()?;
    let parameters = RawPathParams::from_request_parts(&mut head, &()).await;
    let parameters = parameters.map_err(|it| ApiError::BadRequest(it.body_text()))?;

    // On a task of its own, the work stays within the limits even if the client hangs up.
    let limit = route.body_bytes;
    let work = tokio::spawn(async move {
        let _turn = account.usage.parallel_requests.acquire().await;
        let expected =
            body.size_hint().upper().map_or(limit, |size| size.min(limit as u64) as usize);
        let _room = match expected > SMALL_BYTES {
            true => LARGE_BODIES.acquire_many(expected as u32).await.ok(),
            false => None,
        };
        let body =
            timeout(BODY_TIME, read_body(body, limit)).await.unwrap_or(Err(ApiError::CutOff))?;
        let call = Call { app, caller, body, time: Timestamp::now(), parameters, uri: head.uri };
        on_thread(Box::new(move || handler(call))).await
    });
    let mut reply = work.await.map_err(|_| HostError::Abandoned)??;
    loop {
        match reply {
            Reply::Now(response) => return Ok(response),
            Reply::Later(next) => reply = next.await?,
        }
    }
}

async fn on_thread(work: Box<dyn FnOnce() -> Answer + Send>) -> Answer {
    spawn_blocking(work).await.map_err(|_| HostError::Abandoned)?
}

/// A token counts before the proxy's header, so that the staff can use their links behind it.
fn signed_in(app: &App, headers: &HeaderMap) -> Option<Arc<Account>> {
    let authorization =
        headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
    if let Some((_, token)) =
        authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
    {
        return app.accounts.with_token(token.trim());
    }
    let mut users = headers.get_all(app.user_header.as_ref()?).iter();
    let (Some(user), None) = (users.next(), users.next()) else { return None };
    let secret = headers.get(PROXY_SECRET_HEADER)?;
    is_same_secret(secret.as_bytes(), app.accounts.proxy_secret().as_bytes()).then_some(())?;
    let (user, state) = (str::from_utf8(user.as_bytes()).ok()?.trim(), app.course.state());
    let mut named = state.students().iter().filter(|student| {
        let has_email =
            student.email.as_ref().is_some_and(|email| email.eq_ignore_ascii_case(user));
        (student.id == user || has_email) && state.is_on_roster(&student.id)
    });
    let (Some(student), None) = (named.next(), named.next()) else { return None };
    app.accounts.of_student(&student.id)
}

async fn read_body(body: Body, limit: usize) -> Result<Bytes, ApiError> {
    let (mut pieces, mut bytes, mut length) = (body.into_data_stream(), Vec::new(), 0);
    while length <= MOST_DISCARDED_BYTES
        && let Some(piece) = pieces.next().await
    {
        let piece = piece.map_err(|_| ApiError::CutOff)?;
        length += piece.len();
        if length <= limit {
            bytes.extend_from_slice(&piece);
        }
    }
    if length > limit { Err(ApiError::TooLarge(limit)) } else { Ok(bytes.into()) }
}
