"""Model-written exports in brokers' layouts. Each holds 120 ACME at 38.20 and 30 BOLT at 50."""

# ruff: noqa: E501

SCHWAB = """\
"Positions for All-Accounts as of 06:10 PM ET, 06/14/2024"

"Joint ...417"
"Symbol","Description","Qty (Quantity)","Price","Price Chng % (Price Change %)","Mkt Val (Market Value)","Cost Basis","Security Type",
"ACME","ACME INDUSTRIES","80","$38.20","-0.4%","$3,056.00","$2,400.00","Equity",
"ACME 09/20/2024 45.00 C","CALL ACME $45 EXP 09/20/24","-1","$1.10","2%","-$110.00","-$150.00","Option",
"912797KX4","US TREASURY BILL 24U","2,000","$99.10","0%","$1,982.00","Incomplete","Fixed Income",
"Cash & Cash Investments","--","--","--","--","$1,500.25","--","Cash and Money Market",
"Account Total","--","--","--","--","$6,428.25",

"IRA"
"Symbol","Description","Qty (Quantity)","Price","Price Chng % (Price Change %)","Mkt Val (Market Value)","Cost Basis","Security Type",
"ACME","ACME INDUSTRIES","40","$38.20","-0.4%","$1,528.00","$1,400.00","Equity",
"BOLT","BOLT INDUSTRIES","30","$50.00","1.2%","$1,500.00","N/A","Equity",
"SWVXX","A PRIME MONEY FUND","1,000","$1.00","0%","$1,000.00","$1,000.00","Cash and Money Market",
"Futures Positions Market Value","--","--","--","--","$0.00","--","--",
"Account Total","--","--","--","--","$4,028.00","--","--",
"""

FIDELITY = """\
Account Number,Account Name,Symbol,Description,Quantity,Last Price,Last Price Change,Current Value,Percent Of Account,Cost Basis Total,Average Cost Basis,Type
X100,Joint,SPAXX**,HELD IN MONEY MARKET,,,,$2600.25,30.00%,,,Cash,
X100,Joint,ACME,ACME INDUSTRIES,120,$38.20,-$0.15,$4584.00,52.00%,$3800.00,$31.67,Cash,
X100,Joint, -ACME240920C45,ACME SEP 20 2024 $45 CALL,-1,$1.10,+$0.02,-$110.00,-1.00%,$150.00,$1.50,Margin,
X100,Joint,Pending Activity,,,,-$100.00,,,,,,
200300,Roth,BOLT,BOLT INDUSTRIES,30,$50.00,+$0.60,$1500.00,100.00%,--,--,Cash,

"These figures are for your own use, and may be late, or wrong."

"Date downloaded 06/14/2024 6:10 PM ET"
"""

VANGUARD = """\
Account Number,Investment Name,Symbol,Shares,Share Price,Total Value,
700,ACME INDUSTRIES,ACME,120,38.2,4584,
700,A FEDERAL MONEY MARKET FUND,VMFXX,2500.25,1,2500.25,

701,BOLT INDUSTRIES,BOLT,30,50,1500,
701,TOTAL BOND TRUST,null,10,91.5,915,



Account Number,Trade Date,Settlement Date,Transaction Type,Transaction Description,Investment Name,Symbol,Shares,Share Price,Principal Amount,Net Amount,
700,2024-06-03,2024-06-04,Buy,Buy,ACME INDUSTRIES,ACME,20,37,-740,-740,
700,2024-06-05,2024-06-05,Sweep in,Sweep in,CASH,,0,1,-40,-40,
"""

STATEMENT = """\
Statement,Header,Field Name,Field Value
Statement,Data,Period,"June 14, 2024"
Account Information,Header,Field Name,Field Value
Account Information,Data,Base Currency,USD
Net Asset Value,Header,Asset Class,Prior Total,Current Long,Current Short,Current Total,Change
Net Asset Value,Data,Cash ,900,2500.25,0,2500.25,1600.25
Net Asset Value,Data,Stock,6000,6084,0,6084,84
Net Asset Value,Data,Total,6900,8584.25,-110,8474.25,1574.25
Cash Report,Header,Currency Summary,Currency,Total,Securities,Futures,
Cash Report,Data,Starting Cash,Base Currency Summary,900,900,0,
Cash Report,Data,Ending Cash,Base Currency Summary,2500.25,2500.25,0,
Cash Report,Data,Ending Settled Cash,Base Currency Summary,2400,2400,0,
Cash Report,Data,Ending Cash,EUR,1000,1000,0,
Cash Report,Data,Ending Cash,USD,1430.25,1430.25,0,
Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Open,Quantity,Mult,Cost Price,Cost Basis,Close Price,Value,Code
Open Positions,Data,Summary,Stocks,USD,ACME,-,120,1,30,3600,38.2,4584,
Open Positions,Data,Lot,Stocks,USD,ACME,"2023-02-06, 09:45:00",70,,30,2100,38.2,2674,LT
Open Positions,Data,Lot,Stocks,USD,ACME,"2024-01-08, 15:02:00",50,,30,1500,38.2,1910,ST
Open Positions,Data,Summary,Stocks,USD,BOLT,-,30,1,45,1350,50,1500,
Open Positions,Total,,Stocks,USD,,,,,,4950,,6084,
Open Positions,Header,DataDiscriminator,Asset Category,Currency,Symbol,Open,Quantity,Mult,Cost Price,Cost Basis,Close Price,Value,Code
Open Positions,Data,Summary,Equity and Index Options,USD,ACME 20SEP24 45 C,-,-1,100,1.5,-150,1.1,-110,
Open Positions,Total,,Equity and Index Options,USD,,,,,,-150,,-110,
Trades,Header,DataDiscriminator,Asset Category,Currency,Symbol,Date/Time,Quantity,T. Price,Proceeds
Trades,Data,Order,Stocks,USD,BOLT,"2024-06-10, 10:00:00",30,45,-1350
Securities Lent,Header,Asset Category,Currency,Symbol,Quantity,Collateral Amount
Securities Lent,Data,Stocks,USD,ACME,-100,3900
"""

FLEX = """\
"BOF","U700","Book","3","20240614","20240614"
"BOS","CRTT","Cash Report"
"ClientAccountID","CurrencyPrimary","StartingCash","Commissions","EndingCash"
"U700","BASE_SUMMARY","900","-1","2500.25"
"U700","USD","900","-1","2500.25"
"EOS","CRTT","2","0"
"BOS","POST","Position; trade date basis"
"ClientAccountID","CurrencyPrimary","FXRateToBase","AssetClass","Symbol","ReportDate","Quantity","MarkPrice","PositionValue","Side","LevelOfDetail"
"U700","USD","1","STK","ACME","20240614","120","38.2","4584","Long","SUMMARY"
"U700","USD","1","STK","ACME","20240614","120","38.2","4584","Long","LOT"
"U700","USD","1","STK","BOLT","20240614","30","50","1500","Long","SUMMARY"
"U700","USD","1","FUT","MESU4","20240614","1","5500","27500","Long","SUMMARY"
"EOS","POST","4","33584"
"BOS","TRNT","Trades; trade date basis"
"ClientAccountID","CurrencyPrimary","Symbol","TradeDate","Quantity","TradePrice","Buy/Sell"
"U700","USD","BOLT","20240610","30","45","BUY"
"EOS","TRNT","1","0"
"EOF","U700"
"""

DEGIRO = """\
Product,Symbol/ISIN,Amount,Closing,Local value,,Value in EUR
CASH & CASH FUND & FTX CASH (EUR),,,,EUR,"2400,25","2400,25"
CASH & CASH FUND & FTX CASH (USD),,,,USD,"107,00","100,00"
ACME INDUSTRIES,US00000ACME1,120,"38,20",USD,"4584,00","4284,11"
BOLT INDUSTRIES,US00000BOLT2,30,"50,00",USD,"1500,00","1401,87"
"""
ISINS = {"US00000ACME1": "ACME", "US00000BOLT2": "BOLT"}

PIE = """\
"Slice","Name","Invested value","Value","Result","Owned quantity","Dividends gained","Dividends cash"
"ACME","Acme Industries",3800,4584,784,120,12.5,0
"BOLT","Bolt Industries",1350,1500,150,30,"N/A","N/A"
"Total","Long run",5150,6084,934,"-",12.5,0
"""
