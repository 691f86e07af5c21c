//! A whole text: its claims are found, screened cheaply, and verified in full where they look wrong.

use super::dossier::Dossiers;
use super::outcome::{Finding, Findings, Report, same_words};
use super::{Checker, Limit, Outcome, Query};
use crate::ahead::ahead;
use crate::error::{ErrorKind, Result};
use crate::pipeline::{Reader, Scores, Screening, Verdict, screen};
use crate::prose::{Claim, Context, Format, Pages, Prose, Role, Statement, statements};
use crate::text::{Span, Utf16Cursor};
use async_lock::Mutex;
use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use serde::Deserialize;
use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;

/// Claims under way at once, so that the wiki and the models work at the same time.
const LOOKAHEAD: usize = 3;
/// New names that are looked up together. A request gives 20 leads, and many names have no page.
const TITLES_AT_ONCE: usize = 32;
const STATEMENTS_AT_ONCE: usize = 40;
/// From this score for "refuted" at screening, a part is verified in full.
const SUSPECT_FROM: f32 = 0.35;
/// Parts of one sentence that are.
const MOST_SUSPECTS: usize = 2;

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct TextQuery {
    pub text: String,
    pub topic: Option<String>,
    pub format: Format,
    pub explain: bool,
    /// Only sentences that start from here, and before `to`, are checked. The rest are read for context.
    pub from: usize,
    pub to: Option<usize>,
}

/// A sentence that is ready to be checked.
struct Task {
    /// Its place in the caller's text.
    span: Span,
    /// Its bytes in the prose.
    bytes: std::ops::Range<usize>,
    sentence: String,
    claim: Result<Claim>,
    pages: Rc<Pages>,
}

/// What the claims of one text share.
struct Run<R> {
    checker: Rc<Checker<R>>,
    query: TextQuery,
    prose: Prose,
    dossiers: Dossiers,
}

impl<R: Reader> Checker<R> {
    /// The work, and the findings that it gives in the text's order. Dropping the work stops it.
    ///
    /// They are apart so that a caller who dwells on a finding never holds up a claim that has the models' turn. The
    /// findings fail only when the device does: any other failure is a finding.
    pub fn check(self: &Rc<Self>, mut query: TextQuery) -> Result<(impl Future<Output = ()> + use<R>, Findings)> {
        Limit::TEXT.check([&query.text])?;
        query.topic = Limit::TOPIC.optional(&query.topic)?;
        let prose = Prose::new(&query.text, query.format);
        let run = Run { checker: self.clone(), query, prose, dossiers: Dossiers::default() };
        let (sender, receiver) = unbounded();
        let work = async move {
            let (mut groups, mut context, mut cursor) = (Groups::new(&run.prose.text), None, Utf16Cursor::default());
            // Held by each finding until it is taken, so that the work stays at most one group ahead of the caller.
            let unread = Arc::new(Mutex::new(()));
            while let Some(group) = groups.next(run.query.topic.as_deref()) {
                let held = Rc::new(unread.lock_arc().await);
                let tasks = run.tasks(group, &mut context, &mut cursor).await;
                let work = tasks.into_iter().map(|task| run.finding(task));
                let mut findings = ahead(work, LOOKAHEAD, || run.checker.reader.threads());
                while let Some(finding) = findings.next().await {
                    if sender.unbounded_send((finding, held.clone())).is_err() {
                        return;
                    }
                }
            }
        };
        Ok((work, receiver.map(|(finding, _)| finding).boxed_local()))
    }
}

/// A text's statements, as many at a time as one request has the names for.
struct Groups {
    statements: std::vec::IntoIter<Statement>,
    asked: HashSet<String>,
}

struct Group {
    statements: Vec<Statement>,
    titles: Vec<String>,
}

impl Groups {
    fn new(prose: &str) -> Self {
        Self { statements: statements(prose).into_iter(), asked: HashSet::new() }
    }

    fn next(&mut self, topic: Option<&str>) -> Option<Group> {
        let mut group = Group { statements: Vec::new(), titles: Vec::from_iter(topic.map(str::to_owned)) };
        let known = self.asked.len();
        while self.asked.len() - known < TITLES_AT_ONCE
            && group.statements.len() < STATEMENTS_AT_ONCE
            && let Some(statement) = self.statements.next()
        {
            let titles = statement.titles();
            self.asked.extend(titles.iter().cloned());
            group.titles.extend(titles);
            group.statements.push(statement);
        }
        (!group.statements.is_empty()).then_some(group)
    }
}

impl<R: Reader> Run<R> {
    async fn tasks(&self, group: Group, context: &mut Option<Context>, cursor: &mut Utf16Cursor) -> Vec<Task> {
        let found = self.checker.source.documents(&group.titles).await;
        let failure = found.as_ref().err().cloned();
        let found = group.titles.into_iter().zip(found.unwrap_or_default());
        let pages = Rc::new(found.filter_map(|(title, page)| Some((title, page?))).collect::<Pages>());

        let context = context.get_or_insert_with(|| Context::new(self.query.topic.as_deref(), &pages));
        let task = |statement: Statement| {
            let claim = match (context.read(&statement, &pages), statement.role) {
                (_, Role::Foreign) => {
                    Err(ErrorKind::NotEnglish.because("This is not English, which is all that Dubito reads."))
                }
                (claim, _) => failure.clone().map_or(Ok(claim?), Err),
            };
            let span = cursor.span(&self.query.text, self.prose.source(statement.range.clone()));
            Some(Task { span, bytes: statement.range, sentence: statement.text, claim, pages: pages.clone() })
        };
        let wanted = self.query.from..self.query.to.unwrap_or(usize::MAX);
        group.statements.into_iter().filter_map(task).filter(|task| wanted.contains(&task.span.start)).collect()
    }

    async fn finding(&self, task: Task) -> Result<Finding> {
        let outcome = match &task.claim {
            Ok(claim) => self.outcome(&task, claim).await,
            Err(error) => Err(error.clone()),
        };
        let report = match outcome {
            Ok(outcome) => Report::Checked(Box::new(outcome)),
            Err(error) if error.kind() == ErrorKind::DeviceFailed => return Err(error),
            Err(error) => Report::unchecked(task.sentence, error),
        };
        Ok(Finding { span: task.span, report })
    }

    async fn outcome(&self, task: &Task, claim: &Claim) -> Result<Outcome> {
        let Checker { reader, source, .. } = &*self.checker;
        if claim.parts.is_empty() {
            return Ok(Outcome::new(task.sentence.clone(), Scores::NO_EVIDENCE, &[]));
        }
        claim.parts.iter().try_for_each(|part| reader.admit(part))?;
        let dossier = self.dossiers.open(source, claim, &task.pages).await?;
        let mut screened = Vec::new();
        for part in &claim.parts {
            let Screening { scores, evidence } =
                self.checker.in_turn(screen(&**reader, part, dossier.candidates(part))).await?;
            screened.push(Outcome::new(part.clone(), scores, &evidence));
        }

        let own = dossier.own().map(|own| &own.page.title);
        let topic = own.or(claim.subject.as_ref().filter(|_| claim.is_named)).filter(|_| claim.is_sure);
        let mut suspects: Vec<&mut Outcome> =
            screened.iter_mut().filter(|part| part.scores.refuted >= SUSPECT_FROM).collect();
        suspects.sort_by(|a, b| b.scores.refuted.total_cmp(&a.scores.refuted));
        let mut has_flag = false;
        for (rank, part) in suspects.into_iter().enumerate() {
            let Some(topic) = topic.filter(|_| rank < MOST_SUSPECTS && !has_flag) else {
                part.unrefute();
                continue;
            };
            let query = Query {
                claim: part.claim.clone(),
                topic: Some(topic.clone()),
                evidence: None,
                explain: self.query.explain,
            };
            *part = self.checker.verify(query).await?;
            // Another page speaks of the subject in passing, or of a namesake, so it must show what is right instead.
            if part.correction.is_none() && part.evidence.first().is_none_or(|first| Some(&first.title) != own) {
                part.unrefute();
            }
            has_flag = part.dubious;
        }
        Ok(self.placed(summary(screened), task))
    }

    /// Adds where the wrong words stand in the caller's text.
    fn placed(&self, mut outcome: Outcome, task: &Task) -> Outcome {
        if let Some(correction) = &mut outcome.correction
            && let Some(within) =
                same_words(&outcome.claim, correction.bytes.clone(), &self.prose.text[task.bytes.clone()])
        {
            let wrong = self.prose.source(task.bytes.start + within.start..task.bytes.start + within.end);
            // An entity or a tag among them would make the source's span cover more than they do.
            if self.query.text[wrong.clone()]
                .split_whitespace()
                .ne(outcome.claim[correction.bytes.clone()].split_whitespace())
            {
                return outcome;
            }
            let start = self.prose.source(task.bytes.clone()).start.min(wrong.start);
            let Span { start, end } =
                Utf16Cursor::default().span(&self.query.text[start..], wrong.start - start..wrong.end - start);
            correction.source = Some(Span { start: task.span.start + start, end: task.span.start + end });
        }
        outcome
    }
}

/// A sentence's worst part if one is refuted. Otherwise all its parts, with the scores of the weakest.
fn summary(mut parts: Vec<Outcome>) -> Outcome {
    let badness = |part: &Outcome| {
        (part.dubious, part.verdict == Verdict::Refuted, part.verdict != Verdict::Supported, -part.scores.supported)
    };
    let worst = (0..parts.len())
        .max_by(|&a, &b| badness(&parts[a]).partial_cmp(&badness(&parts[b])).unwrap_or(std::cmp::Ordering::Equal));
    let claim = parts.iter().map(|part| part.claim.as_str()).collect::<Vec<_>>().join(" ");
    let mut outcome = parts.remove(worst.unwrap_or(0));
    if outcome.verdict == Verdict::Supported {
        for sentence in parts.into_iter().flat_map(|part| part.evidence) {
            outcome.evidence.extend((!outcome.evidence.contains(&sentence)).then_some(sentence));
        }
    }
    if outcome.verdict == Verdict::Refuted { outcome } else { Outcome { claim, ..outcome } }
}
