"""``GRB``: the constants of Gurobi's reference manual that concern linear models."""

from ._settings import get_canonical_name

VAR_ATTRIBUTES = [
    "X",
    "Xn",
    "PoolNX",
    "VarName",
    "LB",
    "UB",
    "Obj",
    "ObjN",
    "VType",
    "Start",
    "BranchPriority",
    "RC",
    "VBasis",
    "UnbdRay",
    "SAObjLow",
    "SAObjUp",
    "SALBLow",
    "SALBUp",
    "SAUBLow",
    "SAUBUp",
    "IISLB",
    "IISUB",
    "ScenNLB",
    "ScenNUB",
    "ScenNObj",
    "ScenNX",
    "VarHintVal",
    "VarHintPri",
    "Partition",
    "PStart",
    "VTag",
]
CONSTR_ATTRIBUTES = [
    "Pi",
    "ConstrName",
    "RHS",
    "Sense",
    "Slack",
    "CBasis",
    "FarkasDual",
    "SARHSLow",
    "SARHSUp",
    "IISConstr",
    "ScenNRHS",
    "Lazy",
    "DStart",
    "CTag",
]
_OTHER_ATTRIBUTES = [
    "Status",
    "ObjVal",
    "ObjBound",
    "ObjBoundC",
    "MIPGap",
    "SolCount",
    "PoolObjVal",
    "PoolNObjVal",
    "Runtime",
    "Work",
    "NodeCount",
    "IterCount",
    "IISMinimal",
    "ModelName",
    "ModelSense",
    "ObjCon",
    "NumVars",
    "NumConstrs",
    "NumSOS",
    "NumGenConstrs",
    "NumNZs",
    "DNumNZs",
    "NumBinVars",
    "NumIntVars",
    "IsMIP",
    "IsQP",
    "IsQCP",
    "NumQConstrs",
    "NumQNZs",
    "TuneResultCount",
    "NumObj",
    "IsMultiObj",
    "ObjNVal",
    "ObjNCon",
    "ObjNPriority",
    "ObjNWeight",
    "ObjNAbsTol",
    "ObjNRelTol",
    "ObjNName",
    "NumScenarios",
    "ScenNName",
    "ScenNObjVal",
    "ScenNObjBound",
    "GenConstrName",
    "GenConstrType",
    "IISGenConstr",
    "IISSOS",
]
_ATTRIBUTES = {
    name.lower(): name for name in (*VAR_ATTRIBUTES, *CONSTR_ATTRIBUTES, *_OTHER_ATTRIBUTES)
}


class _AttributeNames:
    def __getattr__(self, name: str) -> str:
        try:
            return _ATTRIBUTES[name.lower()]
        except KeyError:
            raise AttributeError(f"there is no attribute '{name}'") from None


class _ParameterNames:
    def __getattr__(self, name: str) -> str:
        return get_canonical_name(name)


class _Status:
    LOADED = 1
    OPTIMAL = 2
    INFEASIBLE = 3
    INF_OR_UNBD = 4
    UNBOUNDED = 5
    CUTOFF = 6
    ITERATION_LIMIT = 7
    NODE_LIMIT = 8
    TIME_LIMIT = 9
    SOLUTION_LIMIT = 10
    INTERRUPTED = 11
    NUMERIC = 12
    SUBOPTIMAL = 13
    INPROGRESS = 14
    USER_OBJ_LIMIT = 15
    WORK_LIMIT = 16
    MEM_LIMIT = 17


STATUS_NAMES = {code: name for name, code in vars(_Status).items() if name.isupper()}


class _Callback:
    POLLING, PRESOLVE, SIMPLEX, MIP, MIPSOL, MIPNODE, MESSAGE, BARRIER, MULTIOBJ, IIS = range(10)

    MIP_OBJBST, MIP_OBJBND, MIP_NODCNT, MIP_SOLCNT = range(3000, 3004)
    MIP_CUTCNT, MIP_NODLFT, MIP_ITRCNT = range(3004, 3007)
    MIPSOL_SOL, MIPSOL_OBJ, MIPSOL_OBJBST, MIPSOL_OBJBND = range(4001, 4005)
    MIPSOL_NODCNT, MIPSOL_SOLCNT = range(4005, 4007)
    MIPNODE_STATUS, MIPNODE_REL, MIPNODE_OBJBST, MIPNODE_OBJBND = range(5001, 5005)
    MIPNODE_NODCNT, MIPNODE_SOLCNT = range(5005, 5007)
    MSG_STRING, RUNTIME = range(6001, 6003)


class _Error:
    OUT_OF_MEMORY = 10001
    NULL_ARGUMENT = 10002
    INVALID_ARGUMENT = 10003
    UNKNOWN_ATTRIBUTE = 10004
    DATA_NOT_AVAILABLE = 10005
    INDEX_OUT_OF_RANGE = 10006
    UNKNOWN_PARAMETER = 10007
    VALUE_OUT_OF_RANGE = 10008
    NO_LICENSE = 10009
    SIZE_LIMIT_EXCEEDED = 10010
    CALLBACK = 10011
    FILE_READ = 10012
    FILE_WRITE = 10013
    NUMERIC = 10014
    IIS_NOT_INFEASIBLE = 10015
    NOT_FOR_MIP = 10016
    OPTIMIZATION_IN_PROGRESS = 10017
    DUPLICATES = 10018
    NODEFILE = 10019
    Q_NOT_PSD = 10020
    QCP_EQUALITY_CONSTRAINT = 10021
    NETWORK = 10022
    JOB_REJECTED = 10023
    NOT_SUPPORTED = 10024
    NOT_IN_MODEL = 20001
    FAILED_TO_CREATE_MODEL = 20002
    INTERNAL = 20003


class GRB(_Status):
    """Constants for statuses, types, senses, attributes, parameters, callbacks and errors."""

    MINIMIZE, MAXIMIZE = 1, -1
    CONTINUOUS, BINARY, INTEGER, SEMICONT, SEMIINT = "C", "B", "I", "S", "N"
    LESS_EQUAL, GREATER_EQUAL, EQUAL = "<", ">", "="
    SOS_TYPE1, SOS_TYPE2 = 1, 2
    BASIC, NONBASIC_LOWER, NONBASIC_UPPER, SUPERBASIC = 0, -1, -2, -3
    GENCONSTR_MAX, GENCONSTR_MIN, GENCONSTR_ABS, GENCONSTR_AND, GENCONSTR_OR = range(5)
    GENCONSTR_INDICATOR, GENCONSTR_PWL = 7, 8
    METHOD_AUTO, METHOD_PRIMAL, METHOD_DUAL, METHOD_BARRIER, METHOD_CONCURRENT = range(-1, 4)
    INFINITY, UNDEFINED, MAXINT = 1e100, 1e101, 2_000_000_000
    VERSION_MAJOR, VERSION_MINOR, VERSION_TECHNICAL = 12, 0, 0

    Status = status = _Status
    Callback = callback = _Callback
    Error = error = _Error
    Attr = attr = _AttributeNames()
    Param = param = _ParameterNames()


for _name in filter(str.isupper, vars(_Error)):
    setattr(GRB, f"ERROR_{_name}", getattr(_Error, _name))
