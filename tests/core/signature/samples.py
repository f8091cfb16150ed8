"""Code as a model writes it. Each sample is a template over an entity and its fields."""

import re

from wellworn.core.naming import FORMS
from wellworn.core.signature import extract
from wellworn.core.work import File, Work

SAMPLES = {
    "fastapi": (
        "app/routers/«plural_snake».py",
        '''"""SECRET module."""
from typing import Annotated, List, Literal, Optional
from fastapi import APIRouter, Depends, Query
from pydantic import BaseModel
from sqlalchemy.orm import Session
from app.secret_db import SecretUser, get_db

router = APIRouter(prefix="/«plural_kebab»", tags=["SECRET"])

class «pascal»Create(BaseModel):
⟦    ⟨snake⟩: Optional[str] = "SECRET"  # SECRET⟧

@router.get("/", response_model=List[«pascal»Create])
async def list_«plural_snake»(
    limit: Annotated[int, Query(le=7777, title="SECRET")] = 7777,
    db: Session = Depends(get_db),
    *, mode: Literal["SECRET", "list", 7777] = "SECRET",
) -> List["«pascal»Create"]:
    """SECRET"""
    secret = 1

@router.delete("/{«snake»_id}")
def delete_«snake»(«snake»_id: int, user: SecretUser | None) -> None: ...

def _secret(): ...
''',
    ),
    "flask": (
        "views.py",
        """from flask import Blueprint
bp = Blueprint("SECRET", __name__, url_prefix="/api/«plural_snake»")

@bp.route("/<int:«snake»_id>", methods=["PUT", "PATCH"])
def update_«snake»(«snake»_id): ...

@bp.route("/")
def index(): ...

if __name__ == "__main__":
    secret = 7777
""",
    ),
    "express": (
        "routes/«plural_camel».js",
        """const express = require("express");
const axios = require("axios");
const { secretDb } = require("../secret");
const router = express.Router();
router.get("/«plural_kebab»", async (req, res) => { await axios.post("/SECRET", req.body); });
router.route("/«plural_kebab»/:id").put(update«pascal»).delete(secretDb);
async function update«pascal»(req, res, next = "SECRET") { cache.get("SECRET").get(1); }
function secretHelper() {}
module.exports = { router, update«pascal», count(...rest) { return 7777; } };
""",
    ),
    "nest": (
        "src/«kebab».controller.ts",
        """import { Body, Controller, Get, Param, Post } from "@nestjs/common";
import { «pascal»Service } from "./«kebab».service";
import type { Create«pascal»Dto, SecretUser as Who } from "@/dto";

@Controller("«plural_kebab»")
export class «pascal»Controller extends Base<Who> implements OnInit {
  private secret = "SECRET";
  constructor(private readonly «camel»Service: «pascal»Service) {}
  @Get(":id")
  findOne(@Param("id") id: string, mode?: "SECRET" | "SECRET2" | -7777): Promise<Who | null> {}
  @Post()
  async create(@Body() dto: Create«pascal»Dto) { /* SECRET */ }
  protected secretHelper() {}
}
""",
    ),
    "next": (
        "src/app/(shop)/api/«plural_kebab»/[id]/route.ts",
        """import { NextRequest, NextResponse } from "next/server";
export const dynamic = "SECRET";
export async function GET(request: NextRequest, { params }: { params: { id: string } }) {}
export const DELETE = async (request: NextRequest): Promise<NextResponse> => new NextResponse("SECRET");
""",
    ),
    "react": (
        "«pascal»Card.tsx",
        """import React, { useState } from "react";
interface «pascal»CardProps {
⟦  ⟨camel⟩?: string;⟧
  onSave: («camel»: string) => void;
}
interface SecretState { secret: 7777 }
export default function «pascal»Card({ onSave = () => "SECRET" }: «pascal»CardProps): React.JSX.Element {
  return <div title="SECRET">SECRET</div>;
}
""",
    ),
    "zod": (
        "«camel».ts",
        """import { z } from "zod";
export const «camel»Schema = z.object({
⟦  ⟨camel⟩: z.string().min(7777).default("SECRET"),⟧
}).refine((secret) => secret, { message: "SECRET" });
export type «pascal» = z.infer<typeof «camel»Schema>;
""",
    ),
    "drizzle": (
        "«camel».ts",
        """import { pgTable, text } from "drizzle-orm/pg-core";
export const «plural_camel» = pgTable("SECRET", {
⟦  ⟨camel⟩: text("SECRET").notNull(),⟧
});
export type «pascal» = typeof «plural_camel».$inferSelect;
""",
    ),
    "overloads": (
        "store.ts",
        """export enum Level { Secret = "SECRET", Secret2 = 7777 }
export const LIMITS = { secret: 7777, nested: [{ secret: f() }] } as const;
export interface Store<in out T extends object = {}> { [key: string]: T; "SECRET key": `SECRET${T}` }
export function find«pascal»(id: string): «pascal»;
export function find«pascal»(id: string[]): «pascal»[];
export function find«pascal»(id: unknown) {}
export * from "./secret";
export { secretThing } from "./secret";
""",
    ),
    "net/http": (
        "«snake».go",
        """package secret
import (
	"context"
	"net/http"
	"github.com/secret/secret/internal/store"
)
type «pascal» struct {
	store.SecretBase
⟦	⟨pascal⟩ string `json:"SECRET"`⟧
}
type Repository[T any] interface {
	Find(ctx context.Context, a, b int64) (found *T, err error)
}
type handler struct{ secret int }
const Limit = 7777
func (h *handler) Routes(mux *http.ServeMux, rest ...string) {
	mux.HandleFunc("GET /«plural_kebab»/{id}", h.secret)
	http.Handle("/health", nil)
}
func (h *handler) secret() {}
""",
    ),
    "gin": (
        "routes.go",
        """package secret
import "github.com/gin-gonic/gin"
func Register«pascal»Routes(r *gin.Engine) {
	api := r.Group("/api/v1")
	group := api.Group("/«plural_kebab»")
	group.GET("", list)
	group.PUT("/:id", func(c *gin.Context) { c.Get("SECRET") })
}
""",
    ),
    "spring": (
        "«pascal»Controller.java",
        """package com.secret.web;
import com.secret.domain.«pascal»;
import java.util.List;
import org.springframework.web.bind.annotation.*;

/** SECRET */
@RestController
@RequestMapping("/api/«plural_kebab»")
public class «pascal»Controller {
    private static final String SECRET = "SECRET";
    @GetMapping
    public List<«pascal»> list(@RequestParam(defaultValue = "7777") int page, String... sort) { return null; }
    @PutMapping(value = "/{id}", produces = "SECRET")
    public <T> T update(@PathVariable("id") Long id, @RequestBody «pascal» «camel») { return null; }
    @RequestMapping(path = "/{id}", method = RequestMethod.DELETE)
    void delete(long id) {}
    private void secret() {}
}
""",
    ),
    "bean": (
        "«pascal».java",
        """import jakarta.persistence.Entity;
@Entity
public class «pascal» {
⟦    private String ⟨camel⟩ = "SECRET";⟧
⟦    public String get⟨pascal⟩() { return null; }⟧
⟦    public void set⟨pascal⟩(String ⟨camel⟩) {}⟧
    public enum Kind { SECRET("SECRET") }
    public record View(
⟦      @Size(max = 7777) String ⟨camel⟩,⟧
      int version) {}
}
""",
    ),
}


def work_for(entity="Invoice", fields=("id", "amount", "due_date"), **more):
    spec = {"entity": entity, "fields": [{"name": name, "type": "string"} for name in fields]}
    return Work(**{"namespace": "acme/shop", "node_type": "service", "input": spec} | more)


def file_for(sample, entity="Invoice", fields=("id", "amount", "due_date")):
    def per_field(line):
        return "\n".join(re.sub("⟨(.*?)⟩", lambda form, f=f: FORMS[form[1]](f), line[1]) for f in fields)

    path, content = (
        re.sub("⟦(.*?)⟧", per_field, re.sub("«(.*?)»", lambda form: FORMS[form[1]](entity), text))
        for text in SAMPLES[sample]
    )
    return File(path=path, content=content)


def signature_for(sample, *about):
    extraction = extract([file_for(sample, *about)], work_for(*about))
    assert extraction.notes == []
    return extraction.signature


def signature_of(path, content, **work):
    extraction = extract([File(path=path, content=content)], work_for(**work))
    assert extraction.notes == []
    return extraction.signature
