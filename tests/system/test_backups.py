from tests.support.installation import SMALL_DIRECT_KEYS_ENVIRONMENT, Installation

COMPARED_PATHS = [
    "evaluations/redis/customers/2/merchants/1",
    "evaluations/db/customers/3/merchants/2",
    "catalogs/SHOP/offers",
    "rewards",
    "customers",
    "offers",
]


def get_response_bodies(installation):
    return [installation.api.get(path).text.replace(installation.url, "") for path in COMPARED_PATHS]


def test_restore_reproduces_responses_in_new_data_directory_and_over_running_installation(cluster_template, tmp_path):
    backup_path = tmp_path / "engine.backup"
    truncated_path = tmp_path / "truncated.backup"
    with (
        Installation(cluster_template=cluster_template, **SMALL_DIRECT_KEYS_ENVIRONMENT) as source,
        Installation(**SMALL_DIRECT_KEYS_ENVIRONMENT) as target,
    ):
        source.start("--demo")
        source.query("CREATE SCHEMA custom; CREATE VIEW custom.names AS SELECT name FROM customers")
        source.run("backup", backup_path)
        assert backup_path.stat().st_mode & 0o077 == 0
        expected_bodies = get_response_bodies(source)

        truncated_path.write_bytes(backup_path.read_bytes()[:-100_000])
        assert "changed nothing" in source.run("restore", truncated_path, "--replace", check=False).stderr

        target.run("restore", backup_path)
        target.key = source.key
        target.start()
        assert get_response_bodies(target) == expected_bodies
        purchase = {"transactionId": "after", "customerId": 1, "merchantId": 1, "amount": 100}
        expected_transaction = source.api.post("transactions", json=purchase).json()
        assert target.api.post("transactions", json=purchase).json() == expected_transaction
        assert target.api.post("customers", json={}).json()["customerId"] == 5001
        assert target.api.get_lookup("redis", 1, 1).headers["X-Served-From"] == "redis"

        source.query("UPDATE offers SET title = 'After the backup'")
        source.run("restore", backup_path, "--replace")
        assert get_response_bodies(source) == expected_bodies
        assert source.query("SELECT count(*) FROM custom.names") == ["5000"]
        source.run("verify")
