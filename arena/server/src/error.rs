//! Why the server cannot start, and why a request is not done.

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;

use agon_core::PlaybackError;
use agon_course::term::{CourseError, CourseStoreProblem};
use agon_runner::play::RunError;
use agon_runner::worker::IncompleteWall;
use agon_tournament::StoreError;
use agon_tournament::ladder::LadderError;
use axum::http::StatusCode;

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error(transparent)]
    Course(#[from] CourseError),
    #[error(transparent)]
    Host(#[from] HostError),
    #[error(
        "{0}. Other machines are not served without it, since their users' code would run here"
    )]
    NoSecondWall(#[from] IncompleteWall),
    #[error("cannot listen on {listen}: {cause}; choose another address with --port or --host")]
    Listen { listen: SocketAddr, cause: io::Error },
    #[error("`{0}` is not an address such as https://agon.example.edu")]
    BadUrl(String),
    #[error("links cannot lead to {0}; say with --url at which address students reach this server")]
    NoUrl(std::net::IpAddr),
    #[error("`{0}` is not the name of a header")]
    BadHeader(String),
    #[error("another `agon serve` is already serving {}", .0.display())]
    AlreadyServed(PathBuf),
    #[error("cannot start the server: {0}")]
    System(#[from] io::Error),
}

/// A failure of the machine or of the course's files, for which no student is charged.
#[derive(Debug, thiserror::Error)]
pub enum HostError {
    #[error("the server's store: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("{} was written by a later version of Agon", .0.display())]
    LaterFormat(PathBuf),
    #[error("a match in the server's store is damaged")]
    DamagedMatch,
    #[error("{} is damaged; restore it, or remove it to give everybody a new link", .0.display())]
    DamagedKey(PathBuf),
    #[error("{}: {cause}", path.display())]
    File {
        path: PathBuf,
        #[source]
        cause: io::Error,
    },
    #[error("{0}")]
    System(#[from] io::Error),
    #[error("the system gives no random numbers: {0}")]
    Random(#[from] getrandom::Error),
    #[error("{0}")]
    Course(#[from] CourseError),
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    Grading(#[from] LadderError),
    #[error(transparent)]
    Results(#[from] StoreError),
    #[error(transparent)]
    Playback(#[from] PlaybackError),
    #[error(transparent)]
    Rules(#[from] RulesFailed),
    #[error("{0}")]
    Json(#[from] serde_json::Error),
    #[error("{0}")]
    Zip(#[from] zip::result::ZipError),
    #[error("a task of the server ended without an answer")]
    Abandoned,
}

#[derive(Debug, thiserror::Error)]
#[error("the rules failed: {0}")]
pub struct RulesFailed(pub String);

impl HostError {
    /// For `map_err`.
    pub fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> HostError {
        |cause| HostError::File { path: path.into(), cause }
    }

    pub fn is_full_disk(&self) -> bool {
        use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        let is_full = |cause: &(dyn Error + 'static)| {
            let kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
            let code = cause.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
            matches!(kind, Some(StorageFull | QuotaExceeded | FileTooLarge))
                || code == Some(rusqlite::ErrorCode::DiskFull)
        };
        let is_store_full = matches!(
            self,
            HostError::Course(CourseError::Store { problem: CourseStoreProblem::Full(_), .. })
        );
        is_store_full
            || std::iter::successors(self.source(), |cause| (*cause).source()).any(is_full)
    }

    /// Logs it, and says what anybody may be told. The cause may name files and other people.
    pub fn report(&self) -> &'static str {
        tracing::error!("{}", agon_core::printable(&self.to_string()));
        match self {
            _ if self.is_full_disk() => {
                "The server's disk is full, so nothing was saved. Please tell your teacher."
            }
            HostError::Run(RunError::Compiler { .. })
            | HostError::Grading(LadderError::Run(RunError::Compiler { .. })) => {
                "The server cannot compile C or C++ at the moment. Please tell your teacher."
            }
            _ => {
                "The server could not do this, which is not your fault. Try again, or tell your \
                 teacher: the server's log has the cause."
            }
        }
    }
}

/// The answer to a request that is not done. Its text is shown to the user.
#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("The request cannot be read: {0}.")]
    BadRequest(String),
    #[error("The upload was cut off, so nothing was saved. Please send it again.")]
    CutOff,
    #[error("You are not signed in. Open your personal link, or ask your teacher for a new one.")]
    NotSignedIn,
    #[error("You are not allowed to do this.")]
    Forbidden,
    #[error(
        "This request comes from another site, or through an address that is not the server's `--url`."
    )]
    OtherSite,
    #[error("There is no such {0}.")]
    NotFound(&'static str),
    #[error("{0}")]
    Conflict(&'static str),
    #[error("This is larger than the {} KB that are allowed here, so nothing was saved.", .0 >> 10)]
    TooLarge(usize),
    #[error("{}", sentence(&.0.to_string()))]
    Refused(CourseError),
    #[error("This cannot be used as a bot: it has no `decide`. Is it the right file?")]
    NoDecide,
    #[error("This is not a legal move now.")]
    IllegalMove,
    #[error("You have reached the limit of {most} {what}.")]
    OverLimit { most: usize, what: &'static str },
    #[error(transparent)]
    Host(HostError),
}

/// The course words its errors as clauses.
fn sentence(clause: &str) -> String {
    let mut letters = clause.trim_end_matches('.').chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}

impl ApiError {
    pub fn status(&self) -> StatusCode {
        match self {
            ApiError::BadRequest(_) | ApiError::CutOff => StatusCode::BAD_REQUEST,
            ApiError::NotSignedIn => StatusCode::UNAUTHORIZED,
            ApiError::Forbidden | ApiError::OtherSite => StatusCode::FORBIDDEN,
            ApiError::NotFound(_) => StatusCode::NOT_FOUND,
            ApiError::Conflict(_) => StatusCode::CONFLICT,
            ApiError::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            ApiError::Refused(_) | ApiError::NoDecide | ApiError::IllegalMove => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            ApiError::OverLimit { .. } => StatusCode::TOO_MANY_REQUESTS,
            ApiError::Host(error) if error.is_full_disk() => StatusCode::INSUFFICIENT_STORAGE,
            ApiError::Host(_) => StatusCode::INTERNAL_SERVER_ERROR,
        }
    }
}

impl From<HostError> for ApiError {
    fn from(error: HostError) -> ApiError {
        ApiError::Host(error)
    }
}

impl From<CourseError> for ApiError {
    fn from(error: CourseError) -> ApiError {
        match error {
            CourseError::NotABot(_)
            | CourseError::NotOpen(_)
            | CourseError::Closed(_)
            | CourseError::BadName
            | CourseError::NameTaken
            | CourseError::BadAdjustment(_)
            | CourseError::NoAdjustment => ApiError::Refused(error),
            _ => ApiError::Host(error.into()),
        }
    }
}
