"""Where a release's recorded response is not the expected one, because a rule has been changed on purpose.

Each function edits the sections of `expected.json` for one rule. Every other value must equal the recorded one.
"""

from decimal import Decimal


def get_body(sections, section, line, transaction_id=None):
    """Return the expected body of the only response in `section` to `line`, and to `transaction_id` if it is given."""
    [body] = [
        exchange["response"]["body"]
        for exchange in sections[section]
        if exchange["request"]["line"] == line
        and (transaction_id is None or exchange["request"]["json"]["transactionId"] == transaction_id)
    ]
    return body


def get_final_export(sections, file_type):
    return get_body(sections, "final_state", f"GET /admin/export/{file_type}.csv")


def find_row(rows, **fields):
    [row] = [row for row in rows if fields.items() <= row.items()]
    return row


def add_to_final_totals(sections, customer_id, offer_id, amount):
    customer = find_row(get_final_export(sections, "customers"), customerId=str(customer_id))
    customer["walletBalance"] = str(Decimal(customer["walletBalance"]) + Decimal(amount))
    offer = find_row(get_body(sections, "final_state", "GET offers")["results"], offerId=offer_id)
    offer["spent"] = str(Decimal(offer["spent"]) + Decimal(amount))


def add_correction(sections, purchase_id, offer_id, amount):
    """Expect one more ledger line after the others of the new refund of `purchase_id`."""
    receipt = get_body(sections, "new_transactions", f"POST transactions/{purchase_id}/refunds")
    receipt["rewards"].append({"offerId": offer_id, "amount": amount})
    ledger = get_final_export(sections, "rewards")
    last_index = max(index for index, line in enumerate(ledger) if line["transactionId"] == receipt["transactionId"])
    correction = ledger[last_index] | {"offerId": str(offer_id), "amount": amount}
    ledger.insert(last_index + 1, correction)
    add_to_final_totals(sections, correction["customerId"], offer_id, amount)


def move_cumulative_reward_to_later_purchase(sections):
    """Refund equivalence: net purchases of 5.00, 90.00 and 30.00 reach the minimum of 100.00 at CUMULATIVE-3."""
    add_correction(sections, "CUMULATIVE-1", offer_id=4, amount="10.00")
    offers = get_body(sections, "final_state", "GET customers/1/offers")["results"]
    find_row(offers, offerId=4).update(progress="0.00", leftToSpend="100.00")
    # CUMULATIVE-3 counts for offer 5 too, whose only use was reversed.
    find_row(offers, offerId=5).update(progress="125.00", leftToSpend="25.00")


def move_single_use_to_later_purchase(sections):
    """Refund equivalence: without BUDGET-1, USED-UP earns offer 6, so its budget stays exhausted."""
    add_correction(sections, "BUDGET-1", offer_id=6, amount="4.00")
    [declined_offer] = get_body(sections, "new_transactions", "POST transactions", "NEW-USED-UP")["refused"]
    declined_offer["reasons"].append({"code": "budget_exceeded"})
    get_body(sections, "new_transactions", "POST transactions", "NEW-BUDGET").update(
        rewards=[], totalReward="0.00", refused=[{"offerId": 6, "reasons": [{"code": "budget_exceeded"}]}]
    )
    ledger = get_final_export(sections, "rewards")
    ledger.remove(find_row(ledger, transactionId="NEW-BUDGET"))
    add_to_final_totals(sections, customer_id=3, offer_id=6, amount="-4.00")


def pay_late_match_on_terms_at_arrival(sections):
    """UNKNOWN-MERCHANT arrived while offer 1 paid 10%. The release paid the 2% of the time of the match."""
    purchase = get_body(sections, "rematching", "GET transactions/UNKNOWN-MERCHANT")
    purchase["totalReward"] = "4.00"
    [reward] = purchase["rewards"]
    reward["amount"] = "4.00"
    reward["terms"]["rewardValue"] = "10.00"
    reward["rewardId"] = 41  # The changes above add two earlier lines and remove one.
    find_row(get_final_export(sections, "rewards"), transactionId="UNKNOWN-MERCHANT")["amount"] = "4.00"
    add_to_final_totals(sections, customer_id=3, offer_id=1, amount="3.20")


def keep_late_match_in_arrival_order(sections):
    """The release stored a matched purchase again, as the newest transaction."""
    transactions = get_final_export(sections, "transactions")
    purchase = find_row(transactions, transactionId="UNKNOWN-MERCHANT")
    transactions.remove(purchase)
    transactions.insert(transactions.index(find_row(transactions, transactionId="AMBIGUOUS-MERCHANT")), purchase)


def match_again_in_run(sections):
    """Match again redirects to a run. The release matched within the request."""
    [exchange] = [each for each in sections["rematching"] if each["request"]["line"] == "POST /admin/unmatched/"]
    exchange["response"]["body"] = {"kind": "match", "status": "SUCCEEDED"}


def remove_new_ledger_ids(sections):
    """After a restore, new ledger ids follow the clock, so that none repeats an id that was issued after the backup."""
    del find_row(get_body(sections, "records", "GET rewards")["results"], transactionId="QUEUED")["rewardId"]
    del get_body(sections, "rematching", "GET transactions/UNKNOWN-MERCHANT")["rewards"][0]["rewardId"]


INTENDED_CHANGES = {
    "format_1": [
        move_cumulative_reward_to_later_purchase,
        move_single_use_to_later_purchase,
        pay_late_match_on_terms_at_arrival,
        keep_late_match_in_arrival_order,
        match_again_in_run,
    ],
}
INTENDED_CHANGES_AFTER_RESTORE = {"format_1": [remove_new_ledger_ids]}
