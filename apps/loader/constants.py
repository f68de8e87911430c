LOAD_PERMISSIONS = ["runs.load_files", "runs.view_run"]


# The prefix of a generated row's external id. Such a row never updates a row that has another external id.
MOCK_EXTERNAL_ID_PREFIX = "mock-"
