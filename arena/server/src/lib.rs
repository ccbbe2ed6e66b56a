//! A course on the web. Submissions, ratings and grades follow the rules of the crates below;
//! this one adds HTTP, sign-in, drafts and the queues of matches.

mod access;
mod accounts;
mod address;
mod api;
mod app;
mod backup;
mod checks;
mod error;
mod events;
mod grading;
mod http;
mod ladder;
mod limits;
mod pages;
mod plays;
mod queue;
mod runners;
mod runs;
mod store;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use agon_course::term::Course;
use axum::serve::ListenerExt;
use tokio::runtime::Runtime;

use self::accounts::Role;
use self::address::PublicAddress;
use self::app::App;
pub use self::error::ServeError;

/// How long the requests that are under way get to finish when the server is told to stop.
const GRACE: Duration = Duration::from_secs(3);
/// The threads on which requests read and write the stores.
const REQUEST_THREADS: usize = 32;

pub struct ServeOptions {
    /// The course's folder.
    pub folder: PathBuf,
    pub listen: SocketAddr,
    /// The address that students use, if that is not `listen`.
    pub url: Option<String>,
    /// The header in which a reverse proxy names the student whom it has signed in.
    pub user_header: Option<String>,
}

/// A server that has its port and its folder to itself. Connections wait until it [runs](Self::run).
pub struct Server {
    app: Arc<App>,
    listener: TcpListener,
    runtime: Runtime,
    stop_signals: StopSignals,
}

impl Server {
    pub fn start(options: ServeOptions) -> Result<Server, ServeError> {
        let ServeOptions { folder, listen, url, user_header } = options;
        let address = PublicAddress::new(listen, url.as_deref())?;
        if !listen.ip().is_loopback() || !address.is_loopback() {
            agon_runner::worker::second_wall()?.check()?;
        }
        let course = Course::open(&folder)?;
        let listener =
            TcpListener::bind(listen).map_err(|cause| ServeError::Listen { listen, cause })?;
        listener.set_nonblocking(true)?;
        let address = PublicAddress::new(listener.local_addr()?, url.as_deref())?;
        limits::allow_many_connections();
        agon_runner::start_thread_pool(agon_runner::cores());
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .max_blocking_threads(REQUEST_THREADS)
            .thread_stack_size(queue::STACK_BYTES)
            .enable_all()
            .build()?;
        let stop_signals = runtime.block_on(async { StopSignals::new() })?;
        let app = App::start(course, address, user_header.as_deref())?;
        Ok(Server { app, listener, runtime, stop_signals })
    }

    /// Without a slash at its end.
    pub fn url(&self) -> &str {
        self.app.address.url()
    }

    pub fn teacher_link(&self) -> String {
        self.app.link_of_role(Role::Teacher).expect("the teacher's link cannot be withdrawn")
    }

    /// `None` while it is closed.
    pub fn join_link(&self) -> Option<String> {
        self.app.link_of_role(Role::Join)
    }

    /// Serves until Ctrl-C or SIGTERM. The caller should then end the process, which ends the
    /// matches that are being played; nothing that was accepted is lost by that.
    pub fn run(self) -> Result<(), ServeError> {
        let Server { app, listener, runtime, stop_signals } = self;
        let served = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener)?
                .tap_io(|connection| drop(connection.set_nodelay(true)));
            let serving = axum::serve(listener, http::router(&app))
                .with_graceful_shutdown(app.events.closed());
            let stopping = async {
                stop_signals.wait().await;
                tracing::info!("stopping");
                app.events.close();
                tokio::time::sleep(GRACE).await;
            };
            tokio::select! {
                served = serving.into_future() => served,
                () = stopping => Ok(()),
            }
        });
        runtime.shutdown_background();
        Ok(served?)
    }
}

/// The method and the path of every route.
pub fn routes() -> impl Iterator<Item = (&'static str, &'static str)> {
    api::ROUTES.iter().map(api::Route::method_and_path)
}

/// They are caught from the moment that this is made, so none is missed before the server runs.
#[cfg(unix)]
struct StopSignals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl StopSignals {
    fn new() -> std::io::Result<StopSignals> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(StopSignals([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn wait(self) {
        let StopSignals([mut interrupt, mut terminate]) = self;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct StopSignals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl StopSignals {
    fn new() -> std::io::Result<StopSignals> {
        tokio::signal::windows::ctrl_c().map(StopSignals)
    }

    async fn wait(mut self) {
        self.0.recv().await;
    }
}
