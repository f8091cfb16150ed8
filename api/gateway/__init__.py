"""The gateway: the model APIs of OpenAI and Anthropic, answered by a replay or passed to the operator's upstream."""
