//! From a property's name, as people and Wikipedia's templates spell it, to the words that the extractor is asked.

use crate::text::{spaced, tidy};

/// Parameters of common infobox templates whose names do not say what they mean.
const PARAMETERS: [(&str, &str); 31] = [
    (
        "name",
        "album name, book name, club name, clubname, common name, company name, document name, election name, event name, \
        group name, playername, school name, ship name, show name, team name, teamname, trade name, trading name",
    ),
    ("full name", "fullname"),
    ("official name", "conventional long name, long name"),
    ("native name", "hangul, hanja, ja kanji, kanji, name native, nativename, title orig"),
    ("romanized name", "ja romaji, mr, pinyin, romaji, rr"),
    ("country", "location country, subdivision name"),
    ("state", "subdivision name1"),
    ("county", "subdivision name2"),
    ("city", "hq location city, location city"),
    ("headquarters", "hq, hq location"),
    ("region", "reg"),
    ("department", "dept"),
    ("type", "settlement type"),
    ("population", "pop, population census, population estimate, population total"),
    ("area", "area km2, area sq mi, area total km2, area total sq mi"),
    ("elevation", "elevation ft, elevation m"),
    ("height", "antenna spire, height ft, height m, roof, tip"),
    ("founded", "established date, formation, foundation"),
    ("publication date", "pub date, pubdate"),
    ("birth date", "birthdate, dateofbirth, dob"),
    ("birth place", "birthplace, cityofbirth"),
    ("death date", "dateofdeath, deathdate, dod"),
    ("institutions", "work institution, work institutions, workplaces"),
    ("team", "clubs, currentclub"),
    ("national team", "nationalteam"),
    ("combatants", "combatant"),
    ("number of employees", "num employees"),
    ("number of episodes", "num episodes"),
    ("number of seasons", "num seasons"),
    ("language family", "fam, familycolor"),
    ("former name", "formerly"),
];

/// "birth date" for `birth_date`, `birthDate` and "Birth date:".
pub fn plain_name(property: &str) -> String {
    let name = spaced(property).replace('-', " ");
    tidy(&name.to_lowercase().replace("(s)", "")).trim_end_matches([':', '?']).to_owned()
}

/// A person's `title` is an office, and anything else's is its name.
pub fn asked_name(property: &str, is_person: bool) -> String {
    let name = plain_name(property);
    // Templates number a parameter that repeats.
    let unnumbered = name
        .strip_suffix(|c: char| c.is_ascii_digit())
        .filter(|stem| stem.len() > 3 && stem.ends_with(char::is_alphabetic));
    let meaning = |name: &str| {
        PARAMETERS.iter().find(|(_, all)| all.split(", ").any(|one| one == name)).map(|(meaning, _)| *meaning)
    };
    let own = (name == "title" && !is_person).then_some("name");
    own.or_else(|| meaning(&name)).or_else(|| meaning(unnumbered?)).or(unnumbered).unwrap_or(&name).to_owned()
}
