//! The pages' code, as `bundle.ts` bundles it from each folder of `src`.

/// A page with its script and style inside it, which loads nothing from elsewhere.
pub struct StandalonePage {
    /// It has the comment `<!-- data -->` where its data goes.
    pub html: &'static str,
    /// The content security policy that the page states itself, for a server to send with it.
    pub policy: &'static str,
}

macro_rules! bundled {
    ($path:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/dist/", $path))
    };
}

/// The page that shows one match.
pub static VIEWER: StandalonePage =
    StandalonePage { html: bundled!("viewer/page.html"), policy: bundled!("viewer/policy.txt") };
