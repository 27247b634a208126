import pytest

from citedesk.signals.company_names import CompanyNames
from citedesk.signals.headlines import read_story
from citedesk.signals.story_ranking import MATTERS, breaks_news

ACME = CompanyNames(["ACME"], ["Acme Industries Inc."])


def score(headline, names=ACME, lead=""):
    return read_story(headline, lead, names).score


@pytest.mark.parametrize(
    ("symbol", "name", "written"),
    [
        ("MMM", "3M Co", "3M"),
        ("MMM", "3M Co", "MMM's"),
        ("IBMX", "INTERNATIONAL BUSINESS MACHINES CORP", "IBM"),
        ("PG", "PROCTER & GAMBLE Co", "P&G"),
        ("BAC", "BANK OF AMERICA CORP /DE/", "BofA"),
        ("NRX", "Northern Express Co", "NoEx"),
        ("KO", "The Coca-Cola Company", "Coca Cola"),
        ("KO", "The Coca-Cola Company", "Coke"),
        ("JPM", "JPMORGAN CHASE & CO", "J.P. Morgan"),
        ("MCD", "MCDONALDS CORP", "McDonald’s"),
        ("DIS", "Walt Disney Co", "Disney"),
        ("UNH", "UnitedHealth Group Inc.", "UnitedHealthcare"),
        ("TEF.MC", "Telefónica, S.A.", "Telefonica"),
        ("F", "Ford Motor Co", "The carmaker (NYSE:F)"),
    ],
)
def test_a_company_is_found_by_its_short_names(symbol, name, written):
    assert "@" in CompanyNames([symbol], [name]).marked(f"{written} opens a plant")


@pytest.mark.parametrize(
    ("symbol", "name", "headline"),
    [
        ("TGT", "Target Corp", "Analyst Lifts Bolt Price Target"),
        ("TGT", "Target Corp", "Bolt misses its sales target"),
        ("V", "Visa Inc.", "Student Visa Interviews Resume"),
        ("GAP", "Gap Inc", "The Pay Gap Widens"),
        ("MRK", "Merck & Co", "Merck KGaA buys a laboratory"),
        ("MS", "Morgan Stanley", "Most lenders cut jobs"),
        ("UPS", "United Parcel Service", "Bolt ups its forecast"),
        ("JNJ", "Johnson & Johnson", "Speaker Johnson resigns"),
        ("AAL", "American Airlines Group", "American shoppers cut back"),
        ("AI", "C3.ai Inc", "Bolt launches an AI model"),
    ],
)
def test_an_ordinary_word_or_a_namesake_is_not_the_company(symbol, name, headline):
    assert "@" not in CompanyNames([symbol], [name]).marked(headline)


def test_a_namesake_is_learnt_from_its_own_symbol():
    texts = ["Acme Freight (NYSE:AFRT) opens a depot", "Acme Backs Bolt (BOLT)"]
    names = CompanyNames(["ACME"], ["Acme Inc"], texts)
    assert "@" not in names.marked("Acme Freight CEO resigns")
    assert "@" in names.marked("Acme Backs a start-up")


@pytest.mark.parametrize(
    "texts",
    [
        ["Why Zenith Mills (ZNM) Is Rising", "Shares of Zenith Mills ( NYSE:ZNM ) fell"],
        ["Zenith opens a plant", "Bolt sues Zenith", "A good week for Zenith", "Bolt falls"],
    ],
)
def test_a_company_with_no_name_gets_it_from_its_stories(texts):
    names = CompanyNames(["ZNM"], [], texts)
    assert names.marked("Zenith CEO resigns")[0] == "@"
    assert "@" not in names.marked("Bolt CEO resigns")


@pytest.mark.parametrize(
    ("headline", "kind"),
    [
        ("Acme tops third-quarter estimates", "results"),
        ("Acme withdraws its annual forecast", "guidance"),
        ("Acme chief executive to step down", "management"),
        ("Acme agrees to buy Bolt for $2B", "deal"),
        ("Acme slides as FTC opens a probe after CEO exit", "regulatory"),
        ("Acme recalls 40,000 heaters", "incident"),
        ("Acme to eliminate 900 jobs", "layoffs"),
        ("Jefferies downgrades Acme", "rating"),
        ("Acme misses on revenue in Q2: time to sell?", "results"),
        ("Acme gana 120 millones, un 8% más", "results"),
        ("Acme rebaja sus previsiones", "guidance"),
        ("Dimite el presidente de Acme", "management"),
        ("Bruselas multa a Acme", "regulatory"),
        ("Acme lanza una opa sobre Bolt", "deal"),
    ],
)
def test_an_event_is_read_with_its_kind(headline, kind):
    reading = read_story(headline, "", ACME)
    assert reading.kinds[0] == kind
    assert reading.score >= MATTERS


@pytest.mark.parametrize(
    "headline",
    [
        "Acme Q2 earnings preview: can it beat estimates?",
        "Acme to report second-quarter results on May 2",
        "Should you buy Acme after its earnings beat?",
        "5 stocks to buy as Acme raises its outlook",
        "Dow falls 300 points as Acme cuts its forecast",
        "Oil gains; Acme posts a loss",
        "Harbor Advisors LLC sells 1,200 shares of Acme",
        "INVESTOR ALERT: law firm investigates Acme for fraud",
        "Bolt names former Acme manager as CEO",
        "Bolt cuts its outlook and blames a slow spring at its customer Acme",
        "Bolt CEO resigns",
        "Acme presentará resultados el martes",
        "El Ibex cae arrastrado por la multa a Acme",
    ],
)
def test_noise_and_other_companies_news_stay_below_an_event(headline):
    assert score(headline) < MATTERS


def test_a_bank_s_view_of_others_is_not_its_own_news():
    bank = CompanyNames(["HRB"], ["Harbor Securities Group"])
    assert score("Harbor upgrades Acme", bank) < 1
    assert score("Harbor cuts its oil forecast for the year", bank) < 1
    assert score("Harbor raises its net interest income forecast", bank) >= MATTERS
    assert score("Harbor upgrades Acme") >= MATTERS


def test_the_lead_settles_an_everyday_word_in_a_title():
    target = CompanyNames(["TGT"], ["Target Corp"])
    assert score("Thieves Target Lenders In Cyberattack", target, "Three lenders lost data.") < MATTERS
    assert score("Thieves Hit Target In Cyberattack", target, "Target said it lost data.") >= MATTERS


@pytest.mark.parametrize(
    ("headline", "is_event"),
    [
        ("Acme: Falling Sales In Asia; Downgrade To Sell", False),
        ("Acme: Strong Q2 Results, Thin Margins", False),
        ("Acme likely to cut its outlook", False),
        ("Acme expands its fraud prevention tools", False),
        ("Acme to settle transactions on a blockchain", False),
        ("Acme: regulators open an inquiry", True),
        ("ACME INDUSTRIES : Raised to Buy by Bolt", True),
        ("Acme settles a fraud case", True),
        ("Acme lifts its annual targets", True),
        ("Acme delays its annual report", True),
    ],
)
def test_opinions_and_everyday_senses_of_a_word_are_no_events(headline, is_event):
    assert breaks_news(read_story(headline, "", ACME)) is is_event
