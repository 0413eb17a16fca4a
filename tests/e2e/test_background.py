"""Tasks on the emulator's DynamoDB, SQS and Lambda."""

import asyncio
import os
import uuid

import pytest
from mcp import Client

from coldcall.core.aws import clients
from coldcall.core.storage.dynamodb import AwsStore
from store_contract import StoreContract
from support import META, eventually

TASKS = {"extensions": {META + "tasks": {}}}


class TestAwsStore(StoreContract):
    @pytest.fixture
    def queue(self, aws):
        return aws.client("sqs").create_queue(QueueName=uuid.uuid4().hex)["QueueUrl"]

    @pytest.fixture
    def store(self, aws, queue):
        os.environ["AWS_ENDPOINT_URL"] = aws.url
        clients.client.cache_clear()
        clients.client("dynamodb")
        yield AwsStore(aws.table(), queue)
        clients.client.cache_clear()

    @pytest.fixture
    def receive(self, aws, queue):
        return lambda: aws.client("sqs").receive_message(QueueUrl=queue)["Messages"][0]["Body"]


def test_a_40_second_tool_completes_with_and_without_the_extension(open_stack):
    id = open_stack.call("export", {"seconds": 40}, capabilities=TASKS).result["taskId"]

    def task():
        return open_stack.rpc("tasks/get", {"taskId": id}, capabilities=TASKS).result

    eventually(lambda: " of 40" in task().get("statusMessage", ""))

    async def legacy():
        async with Client(open_stack.url, mode="legacy") as client:
            result = await client.call_tool("export", {"seconds": 40})
            while handle := result.structured_content:
                result = await client.call_tool("background_task", {"task_id": handle["task_id"]})
            return result.content[0].text

    assert asyncio.run(asyncio.wait_for(legacy(), 150)) == "Exported after 40 seconds"
    assert task()["result"]["content"][0]["text"] == "Exported after 40 seconds"


def test_the_deployed_stack_counts_calls(open_stack):
    assert open_stack.call("daily").text == "ok"
    assert "Retry in" in open_stack.call("daily").failure


def test_the_role_that_runs_tasks_is_denied_what_the_template_does_not_grant(open_stack):
    assert open_stack.call("list_tables").text == "AccessDeniedException"
