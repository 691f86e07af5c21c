//! The calls that need no evidence from elsewhere: facts from a text, and the relations between texts.

use super::input::{check_count, with_words};
use super::{Checker, Limit, Source};
use crate::error::{ErrorKind, Result};
use crate::facts::{self, Disagreement, Extractor, Fact};
use crate::pipeline::{Case, Document, Index, Page, Reader, SHORTLIST, Sentence};
use crate::posts::{self, Comparison, Conflict, Post};
use serde::{Deserialize, Serialize};

const MOST_PROPERTIES: usize = 100;
const MOST_POSTS: usize = 20_000;
/// A text of up to this many bytes is read whole. Of a longer one, the selector picks the sentences.
const READ_WHOLE_BYTES: usize = 900;

#[derive(Default, Deserialize)]
pub struct ExtractQuery {
    pub text: String,
    pub subject: Option<String>,
    pub properties: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
pub struct PageQuery {
    pub title: String,
    pub properties: Option<Vec<String>>,
    pub audit: bool,
}

#[derive(Serialize)]
pub struct PageFacts {
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The page's prose, in which the facts have their places.
    pub text: String,
    pub facts: Vec<Fact>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disagreements: Option<Vec<Disagreement>>,
}

#[derive(Default, Deserialize)]
pub struct CompareQuery {
    pub text: String,
    pub hypothesis: String,
    pub posts: bool,
}

fn check_properties(properties: Option<&[String]>) -> Result<()> {
    let properties = properties.unwrap_or_default();
    check_count("properties", properties.len(), MOST_PROPERTIES)?;
    properties
        .iter()
        .try_for_each(|property| Limit::PROPERTY.check([property]).and(with_words("A property", property).map(drop)))
}

impl<R: Reader + Extractor> Checker<R> {
    pub async fn extract(&self, ExtractQuery { text, subject, properties }: ExtractQuery) -> Result<Vec<Fact>> {
        Limit::TEXT.check([&text])?;
        let subject = Limit::SUBJECT.optional(&subject)?;
        with_words("The text", &text)?;
        check_properties(properties.as_deref())?;
        facts::extract(&*self.reader, &text, subject.as_deref(), properties.as_deref()).await
    }

    pub async fn extract_page(&self, PageQuery { title, properties, audit }: PageQuery) -> Result<PageFacts> {
        Limit::TITLE.check([&title])?;
        check_properties(properties.as_deref())?;
        let title = with_words("The title", &title)?;
        let missing = |what: &str| ErrorKind::PageNotFound.because(format!("\"{title}\" {what}"));
        let (prose, rows) = match &self.source {
            Source::Pages(pages) => {
                (pages.named(&title).ok_or_else(|| missing("is not among the pages."))?, Vec::new())
            }
            Source::Wiki(wiki) => {
                let lead = wiki.articles(std::slice::from_ref(&title)).await?.remove(0);
                let lead = lead.ok_or_else(|| missing("is no page of the wiki."))?;
                if lead.is_disambiguation {
                    return Err(missing("lists several pages of that name. Give the title of one."));
                }
                wiki.whole(&lead).await?
            }
        };
        let Page { title, url, .. } = &*prose.page;
        let text = prose.sentences.join("\n");
        let facts = facts::extract(&*self.reader, &text, Some(title), properties.as_deref()).await?;
        let disagreements = if audit { Some(facts::disagreements(&*self.reader, &prose, &rows).await?) } else { None };
        Ok(PageFacts { title: title.clone(), url: url.clone(), text, facts, disagreements })
    }
}

impl<R: Reader> Checker<R> {
    pub async fn compare(&self, CompareQuery { text, hypothesis, posts }: CompareQuery) -> Result<Comparison> {
        Limit::COMPARED.check([&text])?;
        Limit::HYPOTHESIS.check([&hypothesis])?;
        let (tidied, hypothesis) = (with_words("The text", &text)?, with_words("The hypothesis", &hypothesis)?);
        if posts {
            let (one, other) = (self.post("The text", &tidied)?, self.post("The hypothesis", &hypothesis)?);
            return posts::compare_posts(&*self.reader, &one, &other).await;
        }
        self.reader.admit(&hypothesis).map_err(|error| error.about("The hypothesis"))?;
        let evidence = if tidied.len() <= READ_WHOLE_BYTES {
            vec![Sentence { page: Default::default(), text: tidied }]
        } else {
            let (mut index, mut case) = (Index::default(), Case::new(&*self.reader, &hypothesis));
            index.add(Document::new(Page::default(), &text), 1.0);
            case.consider(index.best(&hypothesis, SHORTLIST)).await?;
            case.best().into_iter().take(case.judgement.as_ref().map_or(0, |judgement| judgement.kept)).collect()
        };
        posts::compare(&*self.reader, &evidence, &hypothesis).await
    }

    pub async fn conflicts(&self, feed: &[String]) -> Result<Vec<Conflict>> {
        check_count("posts", feed.len(), MOST_POSTS)?;
        let post = |(index, text): (usize, &String)| {
            let name = format!("The post at index {index}");
            if text.trim().is_empty() {
                Err(ErrorKind::InvalidInput.because(format!("{name} is empty.")))
            } else {
                self.post(&name, text)
            }
        };
        posts::conflicts(&*self.reader, &feed.iter().enumerate().map(post).collect::<Result<Vec<_>>>()?).await
    }

    fn post(&self, name: &str, text: &String) -> Result<Post> {
        Limit::CLAIM.check([text]).map_err(|error| error.about(name))?;
        let post = Post::new(text);
        posts::admit(&*self.reader, &post).map_err(|error| error.about(name))?;
        Ok(post)
    }
}
