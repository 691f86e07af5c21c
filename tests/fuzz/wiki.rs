use crate::mutate;
use dubito::clock::Immediate;
use dubito::error::{ErrorKind, Result};
use dubito::wiki::{Request, Response, Site, Transport, Wiki};
use fastrand::Rng;
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use serde_json::json;
use std::cell::RefCell;
use std::rc::Rc;

const LEAD: &str = "<p class=\"mw-empty-elt\"></p><p><b>Ada</b> (1815&#8211;1852) counted to 10<sup>23</sup>.<sup class=\"reference\">[1]</sup> She lived in <i>London</i>.</p>";
const REST: &str = "<table class=\"infobox\"><tr><th colspan=\"2\">Life</th></tr><tr><th>Born</th><td>1815<br>London<ul><li>One</li><li>Two</li></ul></td></tr></table>\
    <h2>Work</h2><p>She wrote notes.<style>a{}</style></p><div class=\"thumb\"><p>A picture.</p></div><h2>See also</h2><ul><li>Babbage</li></ul>";

struct Damaging(RefCell<Rng>);

impl Transport for Damaging {
    fn get(&self, request: Request) -> LocalBoxFuture<'static, std::result::Result<Response, String>> {
        let random = &mut *self.0.borrow_mut();
        let mut reply = if request.url.contains("action=parse") {
            let text = mutate::text(random, &format!("{LEAD}{REST}"));
            json!({ "parse": { "revid": 7, "text": text, "links": [{ "ns": 0, "title": "Ada", "exists": true }] } })
        } else {
            let page = json!({ "ns": 0, "index": 1, "title": "Ada", "extract": mutate::text(random, LEAD), "length": 9000,
                "pageprops": {}, "lastrevid": 7, "canonicalurl": "http://127.0.0.1/wiki/Ada" });
            let (normalized, redirects) =
                (json!([{ "from": "ada l", "to": "Ada L" }]), json!([{ "from": "Ada L", "to": "Ada" }]));
            json!({ "batchcomplete": true, "continue": { "gsroffset": 8 },
                "query": { "normalized": normalized, "redirects": redirects, "pages": [page] } })
        };
        (0..random.usize(..3)).for_each(|_| mutate::json(random, &mut reply));
        let mut body = reply.to_string().into_bytes();
        if random.usize(..20) == 0 {
            mutate::bytes(random, &mut body);
        }
        Box::pin(async { Ok(Response { status: 200, retry_after: None, body, is_cached: false }) })
    }
}

async fn read_everything(wiki: &Wiki) -> Result<()> {
    let named = wiki.articles(&["ada l".into()]).await?;
    for article in named.into_iter().flatten().chain(wiki.search("ada").await?) {
        let (prose, rows) = wiki.whole(&article).await?;
        assert!(prose.page.url.as_ref().is_none_or(|url| url.starts_with("http://")));
        for text in prose.sentences.iter().chain(&rows).chain([&prose.page.title]) {
            assert!(!text.contains(char::is_control) && text.len() < 5000, "{text:?}");
        }
    }
    wiki.links("Ada").await.map(drop)
}

#[test]
fn a_damaged_reply_is_an_error_or_plain_sentences() {
    mutate::fuzz(3000, |random| {
        let site = Site::new(Some("http://127.0.0.1/w/api.php"), None, false).unwrap();
        let wiki = Wiki::new(site, Rc::new(Damaging(random.fork().into())), Rc::new(Immediate));
        if let Err(error) = block_on(read_everything(&wiki)) {
            assert_eq!(error.kind(), ErrorKind::WikiError);
        }
    });
}
