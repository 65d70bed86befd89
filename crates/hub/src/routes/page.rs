//! The web page. Its files hold no data: the script fetches that with the visitor's token.

use axum::{Router, http::header, routing::get};

/// Only the hub's own files run, and no script may turn text into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
                      form-action 'none'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

const SCRIPT: &str = "text/javascript; charset=utf-8";

const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
    ("/page/style.css", "text/css; charset=utf-8", include_str!("../page/style.css")),
    ("/page/main.js", SCRIPT, include_str!("../page/main.js")),
    ("/page/classes.js", SCRIPT, include_str!("../page/classes.js")),
    ("/page/dom.js", SCRIPT, include_str!("../page/dom.js")),
    ("/page/figures.js", SCRIPT, include_str!("../page/figures.js")),
    ("/page/form.js", SCRIPT, include_str!("../page/form.js")),
    ("/page/result.js", SCRIPT, include_str!("../page/result.js")),
    ("/page/risks.js", SCRIPT, include_str!("../page/risks.js")),
    ("/page/session.js", SCRIPT, include_str!("../page/session.js")),
    ("/page/shares.js", SCRIPT, include_str!("../page/shares.js")),
    ("/page/sites.js", SCRIPT, include_str!("../page/sites.js")),
];

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.iter().fold(Router::new(), |router, &(path, kind, text)| {
        router.route(path, get(([(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, POLICY)], text)))
    })
}
