"""Small and large files of model-written names and headlines, for measuring how encodings are told apart."""

import json

WESTERN = (
    "Nestlé|L’Oréal|Acme’s|£5m|5 €|Año|ÚLTIMO|AÇÃO|Größe|“A” – B|¿Qué?|1\xa0234|Société Générale|Telefónica|"
    "Münchener Rück|Ørsted A/S|A.P. Møller-Mærsk|Itaú Unibanco|São Martinho|Crédit Agricole|Hermès|Wärtsilä|"
    "Coca-Cola®|Acme™ Widgets|±0.5%|½ point|¥120bn|€1.2bn deal|Bolt’s CEO won’t say it’s over|Última|"
    "¡Récord! La acción subió más|COTAÇÕES|Variação|Überschuss übertrifft Schätzungen|Résultats élevés|"
    "‘Strong buy’ — analyst…|Nº 3|25°C|Össur hf.|Þórður Guðjónsson|Åland Ångström|ÉLECTRICITÉ DE FRANCE|"
    "ÑANDÚ|Eröffnung|Clôture|Señal|« Très élevé »|• Item|§ 12|Škoda|Œuvre|Hämeenlinnan Sähkö|10 µm|"
    "INFORMAÇÕES E OPERAÇÕES|Acme—Bolt|©Acme|Investors’ day|Máximo;Mínimo|é|Pääomistaja|\xa0\xa0Total|"
    "£Price|Açúcar Guaraní|Überblick|“Élan”|Preço médio|Días hábiles|Citroën|Gruß|ÄÖÜ"
).split("|")
JAPANESE = (
    "トヨタ自動車|ソニーグループ|日付,始値,高値,安値,終値|任天堂|三菱商事|東京海上|銘柄コード|出来高|日立製作所|"
    "キーエンス|来期の配当を引き上げると発表した|半導体の需要が回復し、株価は続伸|自社株買いを決議|花王|"
    "第３四半期の売上高は過去最高|円安で輸出関連株が上昇|武田薬品工業|ファナック|決算短信|新社長に山田氏"
).split("|")
CHINESE = (
    "贵州茅台|平安银行|日期,开盘,收盘,最高,最低,成交量|浦发银行|万科A|宁德时代|股票代码,名称|比亚迪|招商银行|"
    "中国石油|公司发布年度报告，净利润同比增长|董事会通过回购股份的议案|涨跌幅,换手率|五粮液|格力电器|"
    "新能源板块午后走强|海康威视|*ST康美|一季度营业收入下降|交易日期,收盘价|隆基绿能|恒瑞医药"
).split("|")
_BARS = "2024-06-14,10.25,10.75,10.05,10.50,1234500\n"


def files_with(phrase):
    """Yield files that hold the phrase as a heading, in one cell, on every line, and far down."""
    yield phrase
    yield f"ticker,name\nACME,{phrase}\n"
    yield f"{phrase},date\r\n" + _BARS * 2
    yield f"{phrase}\n" + _BARS * 500
    yield "published_at,ticker,headline\n" + f"2024-06-14T09:00:00Z,ACME,{phrase}\n" * 200
    yield _BARS * 777 + f"ACME,{phrase}\n" + _BARS * 300
    yield _BARS * 2_000 + phrase
    yield json.dumps([{"ticker": "ACME", "name": phrase, "sector": "Industrials"}], ensure_ascii=False)
