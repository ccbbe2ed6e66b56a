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

/// A page whose script and style a server sends beside it, as `app.js` and `app.css`.
pub struct ServedPage {
    /// It has `{{nonce}}` where the nonce of the policy's `style-src` goes.
    pub html: &'static str,
    pub script: &'static str,
    pub style: &'static str,
}

/// The class server's page.
pub static APP: ServedPage = ServedPage {
    html: include_str!("src/app/index.html"),
    script: bundled!("app/main.js"),
    style: bundled!("app/style.css"),
};

/// The page that reveals a knockout's bracket. It shows the matches' pages, which lie beside it.
pub static KNOCKOUT: StandalonePage = StandalonePage {
    html: bundled!("knockout/page.html"),
    policy: bundled!("knockout/policy.txt"),
};
