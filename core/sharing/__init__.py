"""Sharing patterns and templates between projects, tenants and peers (other Wellworn servers).

A bundle is everything that one side currently shares with another. A share level, L0 to L3, sets how much of
a pattern is disclosed. A sealed name is a hash that can be compared but not read. Start with `bundle`.
"""
