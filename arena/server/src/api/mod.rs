//! Every route, with who may use it. Each file here holds some handlers and their JSON.

mod editor;
mod grades;
mod knockout;
mod ladder;
mod matches;
mod people;
mod practice;
mod session;
mod similar;
mod submissions;

use axum::http::HeaderMap;
use axum::response::Response;

use crate::access::Access::{self, JoinLink, Members, Staff, Students, Teacher};
use crate::error::ApiError;
use crate::http::{Answer, Call};
use crate::limits::{DRAFT_BYTES, SMALL_BYTES, UPLOAD_BYTES};
use crate::pages;

pub struct Route {
    /// The method, a space and the path.
    request: &'static str,
    pub handler: Handler,
    pub body_bytes: usize,
}

#[derive(Clone, Copy)]
pub enum Handler {
    /// The same for everybody, so it holds nothing of the course.
    Page(fn(&HeaderMap) -> Result<Response, ApiError>),
    Api(Access, fn(Call) -> Answer),
}

impl Route {
    pub fn method_and_path(&self) -> (&'static str, &'static str) {
        self.request.split_once(' ').expect("a route has a method")
    }

    const fn taking(self, body_bytes: usize) -> Route {
        Route { body_bytes, ..self }
    }
}

const fn page(
    request: &'static str,
    handler: fn(&HeaderMap) -> Result<Response, ApiError>,
) -> Route {
    Route { request, handler: Handler::Page(handler), body_bytes: 0 }
}

const fn api(access: Access, request: &'static str, handler: fn(Call) -> Answer) -> Route {
    Route { request, handler: Handler::Api(access, handler), body_bytes: SMALL_BYTES }
}

#[rustfmt::skip]
pub static ROUTES: &[Route] = &[
    page("GET /", pages::index),
    page("GET /app.js", pages::script),
    page("GET /app.css", pages::style),

    api(JoinLink, "POST /api/join", session::join),
    api(Members, "GET /api/me", session::me),
    api(Members, "GET /api/events", session::events),

    api(Members, "GET /api/assignments/{assignment}", editor::assignment),
    api(Members, "GET /api/assignments/{assignment}/starter", editor::starter),
    api(Members, "GET /api/assignments/{assignment}/draft", editor::draft),
    api(Members, "PUT /api/assignments/{assignment}/draft", editor::save_draft).taking(DRAFT_BYTES),

    api(Members, "POST /api/assignments/{assignment}/runs", practice::start_run).taking(DRAFT_BYTES),
    api(Members, "GET /api/runs/{id}", practice::run),
    api(Members, "POST /api/assignments/{assignment}/plays", practice::start_play).taking(DRAFT_BYTES),
    api(Members, "POST /api/plays/{id}/moves", practice::make_move),

    api(Students, "POST /api/assignments/{assignment}/submissions", submissions::submit).taking(UPLOAD_BYTES),
    api(Members, "GET /api/assignments/{assignment}/submissions", submissions::list),
    api(Members, "GET /api/submissions/{id}", submissions::one),
    api(Members, "GET /api/submissions/{id}/source", submissions::source),
    api(Students, "POST /api/submissions/{id}/choose", submissions::choose),
    api(Members, "POST /api/submissions/{id}/check", submissions::check),
    api(Staff, "GET /api/assignments/{assignment}/overview", submissions::overview),

    api(Members, "GET /api/assignments/{assignment}/standings", ladder::standings),
    api(Members, "GET /api/assignments/{assignment}/ratings", ladder::ratings),
    api(Members, "GET /api/assignments/{assignment}/matches", matches::list),
    api(Members, "GET /api/matches/{id}", matches::one),
    api(Members, "GET /api/matches/{id}/page", matches::page),
    api(Staff, "PUT /api/matches/{id}/featured", matches::feature),
    api(Staff, "DELETE /api/matches/{id}/featured", matches::unfeature),

    api(Students, "GET /api/assignments/{assignment}/grade", grades::own),
    api(Students, "GET /api/assignments/{assignment}/feedback", grades::feedback),
    api(Staff, "GET /api/assignments/{assignment}/grades", grades::of_class),
    api(Staff, "POST /api/assignments/{assignment}/grading", grades::start_grading),
    api(Teacher, "POST /api/assignments/{assignment}/release", grades::release),
    api(Staff, "GET /api/assignments/{assignment}/files/{file}", grades::file),
    api(Staff, "GET /api/assignments/{assignment}/similar", similar::list),
    api(Staff, "GET /api/assignments/{assignment}/knockout/{file}", knockout::page),
    api(Staff, "GET /api/term", grades::of_term),
    api(Staff, "GET /api/term/files/{file}", grades::term_file),
    api(Staff, "GET /api/adjustments", grades::adjustments),
    api(Staff, "POST /api/adjustments", grades::adjust),
    api(Staff, "DELETE /api/adjustments", grades::remove_adjustment),

    api(Teacher, "GET /api/people", people::list),
    api(Teacher, "POST /api/people/{id}/link", people::issue_link),
    api(Teacher, "DELETE /api/people/{id}/link", people::withdraw_link),
    api(Teacher, "POST /api/assistants", people::add_assistant),
    api(Teacher, "POST /api/join-link", people::open_join_link),
    api(Teacher, "DELETE /api/join-link", people::close_join_link),
    api(Teacher, "GET /api/backup", people::backup),
];
