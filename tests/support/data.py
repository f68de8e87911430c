"""Sample files, request bodies and SQL that several test modules share."""

PAST_DATETIME, FUTURE_DATETIME = "2020-01-01T00:00:00Z", "2090-01-01T00:00:00Z"
MERCHANTS_CSV = "merchantId,businessName,mccCode\n1,Corner Cafe,5814\n2,Book Nook,5942\n"
CUSTOMERS_CSV = (
    "customerId,name,email,tier,age\n"
    "1,Ann Gold,ann@example.com,gold,40\n2,Bo Silver,bo@example.com,silver,20\n3,Cy None,cy@example.com,,\n"
)
OFFERS_CSV = (
    "offerId,merchantId,rewardType,rewardValue,minSpend,maxCap,startDate,endDate\n"
    f"1,1,PERCENTAGE,10,20,50,{PAST_DATETIME},{FUTURE_DATETIME}\n2,1,FLAT,5,0,,{PAST_DATETIME},\n"
)
SAMPLE_FILES = {"merchants": MERCHANTS_CSV, "customers": CUSTOMERS_CSV, "offers": OFFERS_CSV}
THIRD_PARTY_OFFERS_CSV = (
    "Code,Value,Value Type,Start,Status\nFIVE,-5.0,fixed_amount,2020-01-01 00:00:00 -0500,Active\n"
    "TEN,-10.0,percentage,2020-02-01 00:00:00 -0500,Scheduled\nSubtotal,-15.0,,,\n"
)
DEFAULT_OFFER = {
    "merchantId": 1,
    "rewardType": "PERCENTAGE",
    "rewardValue": 10,
    "minSpend": 20,
    "maxCap": 50,
    "startDate": PAST_DATETIME,
}


# Counts the wallets, budgets and use counts that differ from the ledger or exceed their limits.
LEDGER_AUDIT_SQL = """
    SELECT (SELECT count(*) FROM customers c LEFT JOIN wallets USING (customer_id)
            WHERE wallet_balance + coalesce(unposted_amount, 0)
                <> opening_balance + (SELECT coalesce(sum(amount), 0) FROM rewards r WHERE r.customer_id = c.customer_id))
         + (SELECT count(*) FROM offers o, get_offer_spent(offer_id) spent WHERE spent > budget
                OR spent <> (SELECT coalesce(sum(amount), 0) FROM rewards r WHERE r.offer_id = o.offer_id))
         + (SELECT count(*)
            FROM (SELECT customer_id, offer_id, sum(uses) AS uses FROM assignment_progress GROUP BY 1, 2) counted
            FULL JOIN (
                SELECT customer_id, offer_id, count(*) AS uses
                FROM (SELECT customer_id, offer_id FROM rewards
                      GROUP BY customer_id, offer_id, assignment_id, purchase_id HAVING sum(amount) > 0) paid
                GROUP BY 1, 2
            ) ledger USING (customer_id, offer_id)
            WHERE coalesce(counted.uses, 0) <> coalesce(ledger.uses, 0))
"""

OFFER_FORM_DATA = {
    "merchant": 1,
    "reward_type": "PERCENTAGE",
    "reward_value": "10",
    "min_spend": "20",
    "spend_mode": "SINGLE",
    "audience": 0,
    "start_date_0": "2020-01-01",
    "start_date_1": "00:00:00",
    "status": "ACTIVE",
    "uses_per_customer": 1,
}

SMALL_MOCK_DATA_PATH = "mock-data/generate?customerCount=50&merchantCount=6&offersPerMerchant=2"

FILES_WITHOUT_IDS = {
    "merchants": "businessName,mccCode\nCafe,5814\nBooks,5942\nCafe,5814\nVet,742\n",
    "customers": "name,email,walletBalance\nAnn,ann@example.com,10.5\nAnna,ANN@example.com,99\nBo,bo@example.com,0\n",
    "offers": "merchantId,rewardType,rewardValue,minSpend,maxCap,startDate,endDate\n"
    "4,PERCENTAGE,15.5,20.00,50.00,2026-06-06T09:30:00.123456789+05:30,2090-06-06T09:30:00.123456789+05:30\n"
    "3,FLAT,5.0,10.00,0.00,2026-06-06T09:30+05:30,2090-06-06T09:30+05:30\n",
}
OFFER_TERM_COLUMNS = "rewardType,rewardValue,startDate"

NEW_OFFER_CSV = "merchantId,rewardType,rewardValue,startDate"
