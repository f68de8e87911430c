from django.apps import AppConfig

from apps.base import sql

load_sql = sql.create_sql_loader("apps.offers")


class OffersConfig(AppConfig):
    name = "apps.offers"

    def ready(self) -> None:
        from apps.cache import barrier, deletion
        from apps.cache.registry import register_entry_type
        from apps.offers.cache_entries import CUSTOMER_ENTRY, MERCHANT_ENTRY
        from apps.offers.models import Assignment, Customer, Merchant, Offer
        from apps.offers.services import build_overspent_error, get_progress_of_offers

        register_entry_type(MERCHANT_ENTRY)
        register_entry_type(CUSTOMER_ENTRY)
        barrier.register_pre_barrier_statement(load_sql("stamp_revisions"))
        barrier.register_commit_check(barrier.CommitCheck(load_sql("select_overspent_offer"), build_overspent_error))
        deletion.register_payment_model(Offer, get_progress_of_offers)
        for model in (Assignment, Customer, Merchant):
            deletion.register_payment_model(model)
