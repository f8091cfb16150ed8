"""The results of a promptfoo evaluation, as requests with their responses."""

from wellworn.core.messages.json_values import Object, as_object, structured
from wellworn.core.messages.spellings import is_message_list


def is_result(record: Object) -> bool:
    return "raw" in as_object(record.get("prompt")) and "success" in record


def as_model_call(result: Object) -> Object:
    prompt, provider = as_object(result["prompt"]), as_object(result.get("provider"))
    response, grading = as_object(result.get("response")), as_object(result.get("gradingResult"))
    messages = structured(prompt["raw"])
    if not is_message_list(messages):
        messages = [{"role": "user", "content": prompt["raw"]}]
    request = {"messages": messages, "model": provider.get("id")}
    call = {
        "id": result.get("id"),
        "request": as_object(prompt.get("config")) | request,
        # A failed assertion is in `error` too, but then there is a response.
        "response": response or {"error": result.get("error")},
        "cost": result.get("cost"),
    }
    if grading.get("componentResults"):  # with no assertion, `success` says only that the call returned
        return call | {"verdict": grading.get("pass"), "reason": grading.get("reason")}
    return call | {"success": result["success"]}
