from tests.support.clients import post_upload


def test_get_run_returns_first_problems_of_each_group_and_paginates_all(api_client, run_queued_jobs):
    status_url = post_upload(api_client, merchants="businessName,mccCode\n" + "A,x\n" * 150 + ",1\n")["statusUrl"]
    run_queued_jobs()

    run = api_client.get(status_url)
    second_page = api_client.get(api_client.get(f"{status_url}/problems")["next"])

    assert run["status"] == "FAILED"
    assert run["problemCount"] == 151
    assert len(run["problems"]) == 21
    assert {"file": "merchants.csv", "line": 2, "column": "mccCode", "value": "x"}.items() <= run["problems"][0].items()
    assert len(second_page["results"]) == 51
