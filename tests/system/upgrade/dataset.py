"""The input data of the fixture. Every date is far in the past or the future, so no result depends on today's date."""

FILES = {
    "merchants": """\
merchantId,externalId,businessName,mccCode
1,M-1,Café Nord,5814
2,M-2,Book Barn,5942
3,,Fuel Stop,5541
4,,Gym One,7997
5,,Twin,5411
6,,Twin,742
7,,Cinema,7832
8,,Bakery,5462
""",
    "aliases": """\
merchantId,alias
1,CAFE NORD 0042
2,BOOKBARN.EXAMPLE
""",
    "customers": """\
customerId,externalId,email,name,openingBalance,tier,age,memberSince
1,C-1,ann@example.com,Ann,12.50,gold,34,2015-03-01
2,C-2,bo@example.com,Bo,0,silver,22,2019-07-15
3,C-3,,Zoë,100.00,gold,19,
4,,di@example.com,Di,,,,
""",
    "audiences": """\
name,rule
Gold adults,tier = 'gold' and age >= 25
Early members,memberSince < '2018-01-01' or tier in ('silver')
""",
    "offers": """\
offerId,externalId,merchantId,title,rewardType,rewardValue,minSpend,maxCap,startDate,endDate,audience,spendMode,stackable,usesPerCustomer,budget
1,O-1,1,Edited percentage,PERCENTAGE,10,20,15,2020-01-01,,everyone,SINGLE,false,unlimited,
2,O-2,1,Stackable flat,FLAT,1.50,10,,2020-01-01,2199-12-31,Gold adults,SINGLE,true,2,
3,,1,Runner-up flat,FLAT,3,25,,2020-01-01,,everyone,SINGLE,false,1,
4,,2,Cumulative flat,FLAT,10,100,,2020-01-01,,everyone,CUMULATIVE,false,unlimited,
5,,2,Cumulative percentage,PERCENTAGE,5,150,20,2020-01-01,,Early members,CUMULATIVE,true,1,500
6,,3,Small budget,FLAT,4,10,,2020-01-01,,everyone,SINGLE,false,1,10
7,,4,Assigned,PERCENTAGE,12.5,0,,2020-01-01,,assigned,SINGLE,false,1,
8,,7,Paused later,PERCENTAGE,20,10,,2020-01-01,,everyone,SINGLE,false,unlimited,1000
9,,8,Ended,PERCENTAGE,7,0,,2020-01-01,2021-12-31,everyone,SINGLE,false,1,
10,,8,Upcoming,FLAT,2,0,,2190-01-01,,everyone,SINGLE,false,1,
""",
    "assignments": """\
customerId,offerId,startDate,endDate
1,7,2021-01-01,2021-06-30
1,7,2022-01-01,2199-01-01
2,7,2190-01-01,
3,7,,
4,2,2020-06-01,
""",
    "transactions": """\
transactionId,customerId,merchantId,amount,occurredAt,refundOf,historyOnly
F1,1,1,100.00,2021-02-01T10:00:00Z,,
F2,2,1,200.00,2021-02-02T10:00:00Z,,
F3,2,2,60.00,2021-02-03T10:00:00Z,,
F4,,,80.00,2021-02-04T10:00:00Z,F2,
F5,3,1,75.00,2020-05-01T10:00:00Z,,true
""",
}


def build_purchase(transaction_id, customer_id, merchant, amount, **fields):
    """Return the path and body of a purchase. `merchant` is an id or a business name."""
    merchant_field = "businessName" if isinstance(merchant, str) else "merchantId"
    body = {
        "transactionId": transaction_id,
        "customerId": customer_id,
        merchant_field: merchant,
        "amount": amount,
        "occurredAt": "2021-03-01T12:00:00Z",
    }
    return "transactions", body | fields


def build_refund(refund_id, transaction_id, amount):
    return f"transactions/{transaction_id}/refunds", {"refundId": refund_id, "amount": amount}


STORED_TRANSACTIONS = [
    build_purchase("EDITED", 1, "CAFE NORD 0042", "80.05"),
    build_purchase("RUNNER-UP", 3, 1, "26.00"),
    build_purchase("BELOW-MINIMUM", 4, 1, "5.00"),
    build_purchase("FULLY-REFUNDED", 4, 1, "50.00"),
    build_refund("FULL-REFUND", "FULLY-REFUNDED", "50.00"),
    build_purchase("CUMULATIVE-1", 1, 2, "70.00"),
    build_purchase("CUMULATIVE-2", 1, 2, "90.00"),
    build_purchase("CUMULATIVE-3", 1, 2, "30.00"),
    build_purchase("PROGRESS", 3, 2, "45.00"),
    build_refund("PROGRESS-REFUND", "PROGRESS", "5.00"),
    build_purchase("REVERSED", 4, 2, "110.00"),
    build_refund("REVERSAL", "REVERSED", "20.00"),
    build_purchase("BUDGET-1", 1, 3, "30.00"),
    build_purchase("USED-UP", 1, 3, "30.00"),
    build_purchase("BUDGET-2", 2, 3, "30.00"),
    build_purchase("OVER-BUDGET", 3, 3, "30.00"),
    build_purchase("ASSIGNED", 1, 4, "99.99"),
    build_purchase("PAUSED", 2, 7, "60.00"),
    build_refund("PARTIAL-REFUND", "PAUSED", "10.00"),
    build_purchase("ENDED", 3, 8, "33.33"),
    build_purchase("HISTORY", 2, 1, "40.00", historyOnly=True),
    build_purchase("UNKNOWN-CUSTOMER", 99, 1, "40.00"),
    build_purchase("UNKNOWN-MERCHANT", 3, "CAFE NORD 0099", "40.00"),
    build_purchase("AMBIGUOUS-MERCHANT", 1, "Twin", "40.00"),
    build_purchase("CREDIT", 1, 1, "-15.00"),
]

# Sent after the backup, so the upgraded installation computes them from the migrated state.
NEW_TRANSACTIONS = [
    build_refund("NEW-EDITED-REFUND", "EDITED", "30.00"),
    build_refund("NEW-PAUSED-REFUND", "PAUSED", "25.00"),
    build_refund("NEW-CAPPED-REFUND", "F2", "20.00"),
    build_refund("NEW-STACKED-REFUND", "F1", "100.00"),
    build_refund("NEW-CUMULATIVE-REFUND", "CUMULATIVE-1", "65.00"),
    build_refund("NEW-PROGRESS-REFUND", "PROGRESS", "10.00"),
    build_refund("NEW-BUDGET-REFUND", "BUDGET-1", "30.00"),
    build_refund("NEW-ASSIGNED-REFUND", "ASSIGNED", "50.00"),
    build_refund("NEW-ENDED-REFUND", "ENDED", "13.33"),
    build_refund("NEW-HISTORY-REFUND", "HISTORY", "10.00"),
    build_refund("NEW-EXCESS-REFUND", "FULLY-REFUNDED", "0.01"),
    build_purchase("EDITED", 1, "CAFE NORD 0042", "1.00"),
    build_purchase("NEW-EDITED", 3, 1, "100.00"),
    build_purchase("NEW-STACKED", 1, 1, "100.00"),
    build_purchase("NEW-PROGRESS", 2, 2, "40.00"),
    build_purchase("NEW-REVERSED", 4, 2, "10.00"),
    build_purchase("NEW-USED-UP", 2, 3, "30.00"),
    build_purchase("NEW-BUDGET", 3, 3, "30.00"),
    build_purchase("NEW-OVER-BUDGET", 4, 3, "30.00"),
    build_purchase("NEW-ASSIGNED", 1, 4, "40.00", occurredAt="2022-03-01T12:00:00Z"),
    build_purchase("NEW-PAUSED", 2, 7, "60.00"),
]

INVALID_OFFERS = "merchantId,rewardType,rewardValue,startDate\n1,PERCENTAGE,200,2020-01-01\n1,FLAT,x,2020-01-01\n"
PREVIEWED_MERCHANTS = "merchantId,businessName,mccCode\n20,Previewed Florist,5992\n"
QUEUED_FILES = {
    "customers": "customerId,name,tier\n30,Queued Customer,gold\n",
    "transactions": "transactionId,customerId,merchantId,amount,occurredAt\nQUEUED,30,2,120.00,2021-04-01T10:00:00Z\n",
}

MAPPED_HEADER = "Code,Value Type,Value,Start\n"
MAPPING_FORM = {
    "name": "Shop",
    "external_id": "Code",
    "title": "Code",
    "merchant_id": "=",
    "merchant_id-value": "5",
    "reward_type": "Value Type",
    "reward_type-0": "FLAT",
    "reward_value": "Value",
    "reward_value-negated": "on",
    "start_date": "Start",
}

CATALOG = {
    "dimensions": [{"code": "site", "values": ["coast", "inland"], "default": "coast"}],
    "ruleSets": [{"code": "COAST", "rule": "site = 'coast'"}],
    "products": [
        {"code": "LOCKER", "versions": [{"name": "Locker", "prices": [{"charge": "MONTHLY", "amount": "6.00"}]}]},
        {
            "code": "GYM",
            "versions": [
                {
                    "version": 1,
                    "from": "2020-01-01",
                    "until": "2189-12-31",
                    "name": "Gym and pool",
                    "ruleSets": ["COAST"],
                    "prices": [{"charge": "MONTHLY", "amount": "39.00"}, {"charge": "ONE_TIME", "amount": "25.00"}],
                    "children": [{"product": "LOCKER", "min": 0, "max": 2, "default": 1}],
                    "overrides": [{"path": "LOCKER", "charge": "MONTHLY", "amount": "4.50"}],
                },
                {"version": 2, "from": "2190-01-01", "prices": [{"charge": "MONTHLY", "amount": "49.00"}]},
                {"version": 3, "status": "DRAFT"},
            ],
        },
    ],
    "promotions": [
        {
            "code": "JOIN",
            "name": "First months",
            "items": [{"product": "GYM", "adjustments": [{"charge": "MONTHLY", "percentOff": "50", "months": 2}]}],
        }
    ],
    "catalogs": [{"code": "CLUB", "offers": [{"promotion": "JOIN", "sequence": 1}, {"product": "GYM", "sequence": 2}]}],
}
