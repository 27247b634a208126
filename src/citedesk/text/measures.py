"""This module lists the many names of the things that figures measure, and which of those things differ."""


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


SYNONYMS: dict[str, str] = {
    "revenue": "revenue,revenues,sales,net sales,net revenue,net revenues,top line,top-line,topline,ingresos,"
    "ventas,facturación,facturó",
    "profit": "profit,profits,income,earnings,earned,earn,earns,loss,losses,margin,margins,profitability,"
    "beneficio,beneficios,ganancia,ganancias,ganó,pérdida,pérdidas,margen,márgenes",
    "profit net": "net income,net earnings,net profit,net profits,net loss,net losses,net margin,net margins,"
    "bottom line,bottom-line,profit after tax,profit for the year,beneficio neto,margen neto,resultado neto",
    "profit operating": "operating income,operating profit,operating loss,operating earnings,operating margin,"
    "operating margins,income from operations,loss from operations,earnings from operations,ebit,"
    "resultado operativo,beneficio operativo,margen operativo",
    "profit gross": "gross profit,gross margin,gross margins,margen bruto,beneficio bruto",
    "profit pershare": "eps,bpa",
    "pershare": "per share,per-share,a share,per common share,per ordinary share,por acción",
    "pershare diluted": "per diluted share",
    "pershare basic": "per basic share",
    "pretax": "pretax,pre-tax,before tax,before taxes,before income tax,before income taxes,before taxation,"
    "before provision for income taxes,antes de impuestos",
    "ebitda": "ebitda,oibda",
    "operating": "operating,operations,operativo,operativa",
    "nonoperating": "non-operating,nonoperating",
    "cost": "cost,costs,expense,expenses,expenditure,expenditures,spending,charge,charges,outlays,"
    "gasto,gastos,coste,costes",
    "cost cogs": "cogs,cost of sales,cost of revenue,cost of revenues,costs of revenue,costs of revenues,"
    "cost of goods sold,cost of goods,cost of products sold,cost of net revenue,cost of net revenues,"
    "costs of sales,coste de ventas",
    "cost operating": "opex",
    "research": "r&d,i+d,research and development,research & development,research",
    "selling": "selling,sales and marketing,sales & marketing,selling and marketing,s&m",
    "marketing": "marketing",
    "administrative": "g&a,general and administrative,general & administrative,administrative,administration",
    "selling administrative": "sg&a,sga",
    "depreciation": "depreciation,depreciación",
    "amortization": "amortization,amortisation,amortized,amortised,amortización",
    "depreciation amortization": "d&a",
    "impairment": "impairment,impairments,impaired,write-down,write-downs,writedown,wrote down,written down,"
    "write-off,write-offs,wrote off,written off,deterioro",
    "goodwill": "goodwill,fondo de comercio",
    "interest": "interest,intereses",
    "noninterest": "noninterest,non-interest",
    "minority": "noncontrolling interest,noncontrolling interests,non-controlling interest,"
    "non-controlling interests,minority interest,minority interests",
    "tax": "tax,taxes,taxation,income tax,income taxes,impuesto,impuestos",
    "tax cost": "provision for income taxes,income tax provision,tax provision,provision for taxes",
    "compensation stock": "stock-based compensation,share-based compensation,stock compensation,sbc,"
    "share-based payment,share-based payments,equity-based compensation,stock based compensation",
    "cash": "cash,cash and cash equivalents,cash and equivalents,cash equivalents,caja,efectivo",
    "cash flow": "outflow,outflows,inflow,inflows,cash flow,cash flows,cashflow,flujo de caja",
    "cash flow free": "fcf,free cash flow,flujo de caja libre",
    "cash flow operating": "ocf,cash from operations,operating activities",
    "investing": "investing",
    "financing": "financing",
    "capex": "capex,capital expenditure,capital expenditures,capital spending,capital investments",
    "capex property": "purchases of property,purchase of property,additions to property,"
    "payments for acquisition of property,payments for property",
    "property": "property,pp&e,ppe,ppne,fixed assets,fixed asset,property and equipment,"
    "property plant and equipment,plant and equipment",
    "asset": "asset,assets,activo,activos",
    "liability": "liability,liabilities,pasivo,pasivos",
    "debt": "debt,debts,borrowings,indebtedness,deuda",
    "equity": "equity,book value,net worth,shareholders equity,stockholders equity,patrimonio",
    "inventory": "inventory,inventories,existencias",
    "receivable": "receivable,receivables,accounts receivable,trade receivables",
    "payable": "payable,payables,accounts payable,trade payables",
    "workingcapital": "working capital,capital circulante",
    "backlog": "backlog,order book,cartera de pedidos",
    "order": "order,orders,bookings,pedido,pedidos",
    "dividend": "dividend,dividends,dividendo,dividendos",
    "buyback": "buyback,buybacks,buy back,bought back,repurchase,repurchases,repurchased,repurchasing,recompra",
    "employee": "employee,employees,employs,employed,headcount,workforce,staff,workers,empleados,plantilla",
    "layoff": "layoff,layoffs,lay off,lays off,laid off,laying off,job cuts,redundancies,despidos",
    "penalty": "fine,fined,fines,penalty,penalties,multa",
    "stock": "stock,stocks,share,shares,acción,acciones",
    "stock diluted": "share count",
    "price": "price,prices,precio,cotización",
    "target price": "price target,target price,price objective,pt,precio objetivo",
    "marketcap": "market cap,market capitalization,market capitalisation,capitalización",
    "marketshare": "market share,cuota de mercado",
    "market": "market,mercado",
    "multiple": "p/e,pe,price-to-earnings",
    "average": "average,averaged,weighted-average,mean,media,promedio",
    "average moving": "sma,smas,moving average,moving averages,media móvil",
    "shipment": "shipment,shipments,shipped,deliveries,entregas",
    "acquisition": "acquisition,acquisitions,acquired,acquire,takeover,adquisición",
    "customer": "customer,customers,client,clients,clientes",
    "service": "service,services,servicios",
    "product": "product,products,productos",
    "license": "license,licenses,licence,licences,licensing",
    "unit": "unit,units,unidades",
    "contract": "contract,contracts,contrato",
    "tariff": "tariff,tariffs,levy,levies,duties,arancel,aranceles",
    "paid": "paid,spend,spent,pay,pays,paying,payment,payments",
    "sold": "sold,sell,sells,sale,disposal,disposals",
    "bought": "bought,buy,buys,purchase,purchases,purchased",
    "adjusted": "adjusted,non-gaap,underlying,ajustado,ajustada",
    "gaap": "gaap",
    "basic": "basic,básico",
    "diluted": "diluted,diluido",
    "current": "current",
    "noncurrent": "noncurrent,non-current",
    "shortterm": "short-term,short term",
    "longterm": "long-term,long term",
    "continuing": "continuing operations",
    "discontinued": "discontinued operations,discontinued operation,discontinued",
    "federal": "federal",
    "state": "state",
    "domestic": "domestic,united states,u s",
    "foreign": "foreign,international,overseas,abroad",
    "north": "north,northern",
    "south": "south,southern",
    "east": "east,eastern",
    "west": "west,western",
    "america": "america,americas,american",
    "europe": "europe,european,emea,europa",
    "asia": "asia,asian,apac",
    "china": "china,chinese",
    "japan": "japan,japanese,japón",
    "india": "india,indian",
    "ceo": "ceo,chief executive,chief executive officer",
    "cfo": "cfo,chief financial officer,finance chief",
    "guidance": "guidance,outlook,forecast,forecasts,previsión,previsiones",
    "suspend": "suspend,suspends,suspended,suspending,suspension,withdraw,withdraws,withdrew,withdrawn",
    "resign": "resign,resigns,resigned,resignation,steps down,stepped down,step down,stepping down,departure",
    "investigation": "investigation,investigations,investigating,investigated,probe,probes,probing,inquiry",
    "lawsuit": "lawsuit,lawsuits,sued,sues,suit,class action",
    "samestore": "same-store,same store,comps,like-for-like",
    "samestore revenue": "comparable sales,comp sales,comparable store sales,comparable-store sales",
    "organic": "organic,organically",
    "forfeit": "forfeiture,forfeitures,forfeited",
    "cancel": "canceled,cancelled,cancellation,cancellations",
    "verdict": "verdict,veredicto",
    "disagreement": "disagreement,desacuerdo",
    "consensus": "consensus,estimates,consensus estimate,consensus estimates,expectations,consenso",
}
"""Each key is the terms that stand for the phrases. Any other word stands for itself, without its ending."""

MEASURES = _set(
    "revenue profit cost ebitda cash capex asset liability debt equity inventory receivable payable workingcapital "
    "backlog dividend buyback employee layoff penalty goodwill impairment tax interest research depreciation "
    "marketcap marketshare shipment property price"
)
"""These terms name a thing that is measured."""
PARTS = _set(
    "service product license domestic foreign north south east west america europe asia china japan india cloud "
    "segment divis subscript advertis hardwar softwar retail wholesal onlin iphon stream samestore organic"
)
"""Before "revenue" or "profit", these terms name a part of a company."""
CONTRASTS = (
    MEASURES,
    *map(
        _set,
        (
            "net operating gross pretax ebitda",
            "operating investing financing free",
            "operating nonoperating",
            "interest noninterest",
            "cogs research selling administrative",
            "basic diluted",
            "current noncurrent",
            "shortterm longterm",
            "continuing discontinued",
            "adjusted gaap",
            "federal state foreign",
            "domestic foreign",
            "north south east west",
            "america europe asia china japan india vietnam mexico canada brazil germani franc itali spain korea taiwan "
            "singapor australia indonesia thailand russia ukrain israel ireland switzerland",
            "service product",
            "ceo cfo",
        ),
    ),
)
"""A figure that is said of one term in a set is not about another term of that set."""

EMPTY_WORDS = _set(
    """
a about above according accordingly across actual actually additional additionally after again against aggregate ago
all almost along already also although altogether among amount amounted amounting amounts an and annual annually
another answer any approx approximately april are around as at attributable august balance based basis be because been
before beginning being below between billion billions both brought but by calculate calculated calculating calculation
came can change changed changes co combined come comes companies company comparable compared comparison components
consist consisted consists consolidated corp corporation corresponding could currently data day days december decimal
despite did difference do does dollar dollars driven due during each earlier early either end ended ending ends equal
equals even every exactly except experienced far february figure figures finally firm first fiscal following follows
for forth fourth from full further fy generated get given gives got group had half has have having he held hence her
here his hit how however i if in inc include included includes including indeed indicated instead into is it item its
itself january july june just largely last late latest less like line llc ltd made mainly make makes march may
meanwhile mid might million millions modest modestly month months more moreover most mostly much must my near nearly
need negative net next no nor not note november now number october of off offset offsetting on once one only or our
out over overall partially partly past per percent percentage period periods places plc plus point points positive
posted preceding presented presents previous previously primarily principally prior provided put quarter quarterly
quarters rate reach reached reaches recent recently recognized record recorded reflecting reflects related relating
report reported reporting reports represent represented representing represents respectively result resulted resulting
results robust roughly rounded said same saw say says second see seen september sets sharp sharply she should showed
shown shows significant significantly since sits slight slightly so solid some stand stands stated statement still
stood strong strongly substantial substantially such summarises summarizes summary table than that the their them then
there therefore these they third this those though thousand thousands through thus to today together too total totaled
totaling totalled totalling totals toward trailing unaudited under until upon us usd used using value values variance
versus very via vs was we weak week weeks well went were what when where whereas whether which while who whose will
with within works worth would year year-end year-on-year year-over-year years yet you your yoy
comfortably easily handily narrowly steadily markedly notably meaningfully materially marginally nicely
continue continues continued face faces faced facing managed management
restated revised recast reclassified audited
al año años como con de del desde durante el en entre era es esta este está frente fue fueron ha han hasta la las lo
los mes meses más para pero por que se semana ser sin sobre son su sus tras trimestre un una unas unos y
"""
)
"""These words say nothing of what a figure measures."""
